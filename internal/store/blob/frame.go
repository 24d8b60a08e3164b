package blob

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// A blob is stored as frames, and ends with an empty one:
//
//	length uint32 | checksum uint32 | payload
//
// Both numbers are little-endian. The checksum is the CRC32C of the key and
// of every length and payload so far, so a frame is valid only in its own place
// in its own blob, and can be trusted before the rest has been read.
const (
	headerSize = 8
	maxPayload = 1 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type checksum uint32

func (c *checksum) add(parts ...[]byte) uint32 {
	for _, part := range parts {
		*c = checksum(crc32.Update(uint32(*c), castagnoli, part))
	}
	return uint32(*c)
}

// writeFrames frames what write writes, and returns its size.
func writeFrames(w io.Writer, key string, write func(io.Writer) error) (int64, error) {
	frames := &frameWriter{w: w}
	frames.sum.add([]byte(key))
	// Small writes are gathered; large ones pass through without a copy.
	buffered := bufio.NewWriterSize(frames, 64<<10)
	if err := write(buffered); err != nil {
		return 0, err
	}
	if err := buffered.Flush(); err != nil {
		return 0, err
	}
	return frames.size, frames.frame(nil)
}

type frameWriter struct {
	w    io.Writer
	sum  checksum
	size int64
}

func (f *frameWriter) Write(p []byte) (n int, err error) {
	for payload := range slices.Chunk(p, maxPayload) {
		if err := f.frame(payload); err != nil {
			return n, err
		}
		n += len(payload)
	}
	return n, nil
}

func (f *frameWriter) frame(payload []byte) error {
	header := binary.LittleEndian.AppendUint32(make([]byte, 0, headerSize), uint32(len(payload)))
	header = binary.LittleEndian.AppendUint32(header, f.sum.add(header, payload))
	f.size += int64(len(payload))
	if _, err := f.w.Write(header); err != nil || len(payload) == 0 {
		return err
	}
	_, err := f.w.Write(payload)
	return err
}

type frameReader struct {
	r       io.Reader
	sum     checksum
	spare   []byte // holds a payload that the caller's buffer cannot
	pending []byte // checked, but not yet delivered
	err     error
}

func newFrameReader(r io.Reader, key string) *frameReader {
	f := &frameReader{r: r}
	f.sum.add([]byte(key))
	return f
}

func (f *frameReader) Read(p []byte) (int, error) {
	if len(f.pending) == 0 && f.err == nil {
		f.pending, f.err = f.next(p)
		if len(f.pending) <= len(p) {
			n := len(f.pending)
			f.pending = nil
			return n, f.err
		}
	}
	n := copy(p, f.pending)
	f.pending = f.pending[n:]
	return n, f.err
}

// next reads and checks one frame, straight into p if it fits.
func (f *frameReader) next(p []byte) ([]byte, error) {
	var header [headerSize]byte
	if err := f.fill(header[:]); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint32(header[:4])
	if length > maxPayload {
		return nil, ErrDamaged
	}
	if int(length) > len(p) {
		f.spare = slices.Grow(f.spare, int(length))
		p = f.spare
	}
	payload := p[:length]
	if err := f.fill(payload); err != nil {
		return nil, err
	}
	if f.sum.add(header[:4], payload) != binary.LittleEndian.Uint32(header[4:]) {
		return nil, ErrDamaged
	}
	if length == 0 {
		return nil, io.EOF
	}
	return payload, nil
}

// fill is io.ReadFull, but tells a blob that ends early (io.EOF) from a
// connection that does (io.ErrUnexpectedEOF).
func (f *frameReader) fill(p []byte) error {
	for len(p) > 0 {
		n, err := f.r.Read(p)
		switch p = p[n:]; {
		case len(p) == 0:
		case errors.Is(err, io.EOF):
			return ErrDamaged
		case err != nil:
			return err
		}
	}
	return nil
}
