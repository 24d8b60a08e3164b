package format

import (
	"archive/zip"
	"bufio"
	"io"

	"github.com/wasserstat/wasserstat/internal/format/npy"
	"github.com/wasserstat/wasserstat/internal/table"
)

// WriteNPZ writes arrays as numpy.savez does: uncompressed, since computed floats hardly compress.
func WriteNPZ(w io.Writer, arrays []table.Array) error {
	archive := zip.NewWriter(bufio.NewWriterSize(w, 64<<10)) // the archive adopts this buffer, and flushes it
	for _, array := range arrays {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: array.Name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := npy.Write(member, array); err != nil {
			return err
		}
	}
	return archive.Close()
}
