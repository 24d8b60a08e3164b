package blob_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/wasserstat/wasserstat/internal/store/blob"
	"github.com/wasserstat/wasserstat/internal/store/storetest"
)

func noise(n int) []byte {
	content := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

// put stores content under the key "a".
func put(t testing.TB, s *blob.Store, content []byte, writeSize int) {
	t.Helper()
	size, err := s.Put(t.Context(), "a", func(w io.Writer) error {
		for chunk := range slices.Chunk(content, writeSize) {
			if _, err := w.Write(chunk); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || size != int64(len(content)) {
		t.Fatalf("put %d bytes: size %d, %v", len(content), size, err)
	}
}

// get returns all that the store delivers, and ignores read errors as a careless reader would.
func get(t testing.TB, s *blob.Store, key string, readSize int) (content []byte, err error) {
	err = s.Get(t.Context(), key, func(r io.Reader) error {
		buffer := make([]byte, readSize)
		for {
			n, err := r.Read(buffer)
			if content = append(content, buffer[:n]...); err != nil {
				return nil //nolint:nilerr // the store must report it regardless
			}
		}
	})
	return content, err
}

func openDisk(t testing.TB) (*blob.Store, string) {
	t.Helper()
	dir := t.TempDir()
	s, err := blob.Disk(dir)
	if err != nil {
		t.Fatal(err)
	}
	return s, dir
}

func TestBackendsConform(t *testing.T) {
	t.Run("memory", func(t *testing.T) { conform(t, blob.Memory()) })
	t.Run("disk", func(t *testing.T) { s, _ := openDisk(t); conform(t, s) })
	t.Run("s3", func(t *testing.T) {
		s, err := blob.S3(t.Context(), storetest.S3(t))
		if err != nil {
			t.Fatal(err)
		}
		conform(t, s)
	})
}

func conform(t *testing.T, s *blob.Store) {
	for _, size := range []int{0, 1, 1 << 20, 17 << 20} {
		content := noise(size)
		put(t, s, content, 3<<20)
		if got, err := get(t, s, "a", 1<<20); err != nil || !bytes.Equal(got, content) {
			t.Errorf("%d bytes came back as %d, %v", size, len(got), err)
		}
		for range 2 {
			if err := s.Delete(t.Context(), "a"); err != nil {
				t.Error(err)
			}
		}
		interrupted := errors.New("interrupted")
		_, err := s.Put(t.Context(), "a", func(w io.Writer) error { _, _ = w.Write(content); return interrupted })
		if !errors.Is(err, interrupted) {
			t.Errorf("an interrupted put returned %v", err)
		}
		if _, err := get(t, s, "a", 1); !errors.Is(err, blob.ErrMissing) {
			t.Errorf("after a delete and an interrupted put: %v", err)
		}
	}
}

func TestAnySizesOfWriteAndReadAgree(t *testing.T) {
	s, all := blob.Memory(), noise(3<<20)
	rapid.Check(t, func(r *rapid.T) {
		content := all[:rapid.IntRange(0, len(all)).Draw(r, "size")]
		put(t, s, content, rapid.IntRange(100, 2<<20).Draw(r, "write"))
		if got, err := get(t, s, "a", rapid.IntRange(100, 2<<20).Draw(r, "read")); err != nil || !bytes.Equal(got, content) {
			r.Fatalf("%d bytes came back as %d, %v", len(content), len(got), err)
		}
	})
}

func TestDamageIsNeverDelivered(t *testing.T) {
	s, dir := openDisk(t)
	content := noise(200_000)
	put(t, s, content, 1000)
	stored, err := os.ReadFile(filepath.Join(dir, "a"))
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(r *rapid.T) {
		damaged, key := bytes.Clone(stored), "a"
		switch at := rapid.IntRange(0, len(stored)-1).Draw(r, "at"); rapid.IntRange(0, 2).Draw(r, "how") {
		case 0:
			damaged[at] ^= 1 << rapid.IntRange(0, 7).Draw(r, "bit")
		case 1:
			damaged = damaged[:at]
		case 2:
			key = "misplaced"
		}
		if err := os.WriteFile(filepath.Join(dir, key), damaged, 0o600); err != nil {
			r.Fatal(err)
		}
		got, err := get(t, s, key, rapid.IntRange(100, 100_000).Draw(r, "read"))
		if !errors.Is(err, blob.ErrDamaged) || !bytes.HasPrefix(content, got) {
			r.Fatalf("delivered %d bytes (true ones: %t), %v", len(got), bytes.HasPrefix(content, got), err)
		}
	})
}

func TestFullDiskLeavesNothing(t *testing.T) {
	s, dir := openDisk(t)
	_, err := s.Put(t.Context(), "a", func(w io.Writer) error {
		_, _ = w.Write(noise(1 << 20))
		return &os.PathError{Op: "write", Err: syscall.ENOSPC}
	})
	if left, _ := os.ReadDir(dir); !errors.Is(err, blob.ErrFull) || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}

func BenchmarkDiskPut(b *testing.B) {
	s, _ := openDisk(b)
	content := noise(64 << 20)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		put(b, s, content, len(content))
	}
}
