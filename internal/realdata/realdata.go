// Package realdata finds the public datasets that some tests and benchmarks
// read. They are not part of the repository.
package realdata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file in the folder that WASSERSTAT_TEST_DATA
// names, and skips the test when the file is not there.
func Path(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("WASSERSTAT_TEST_DATA")
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); folder == "" || err != nil {
		t.Skipf("skipped: needs %s in the folder that WASSERSTAT_TEST_DATA names", name)
	}
	return path
}
