// Package fcstest writes FCS files, sound or with the faults of real instruments, for tests.
package fcstest

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// DataStart is where every file's DATA begins.
const DataStart = 4096

// File is one data set. A test changes its fields to make a quirk.
type File struct {
	Version    string
	Keywords   map[string]string // written as they are, between slashes
	Ending     string            // of TEXT, after its last value
	Data       []byte
	Begin, End int    // of DATA, in the header
	Trailer    string // after DATA
}

// New returns a sound file of channels C1, C2... of the given widths in bits.
func New(datatype, byteOrder string, data []byte, widths ...int) *File {
	f := &File{Version: "3.1", Ending: "/", Data: data, Begin: DataStart, End: DataStart + len(data) - 1}
	f.Keywords = map[string]string{
		"$MODE": "L", "$DATATYPE": datatype, "$BYTEORD": byteOrder, "$PAR": strconv.Itoa(len(widths)),
		"$BEGINDATA": strconv.Itoa(f.Begin), "$ENDDATA": strconv.Itoa(f.End), "$NEXTDATA": "0",
	}
	size := 0
	for k, width := range widths {
		n := strconv.Itoa(k + 1)
		f.Keywords["$P"+n+"N"], f.Keywords["$P"+n+"E"] = "C"+n, "0,0"
		f.Keywords["$P"+n+"B"], f.Keywords["$P"+n+"R"] = strconv.Itoa(width), strconv.Itoa(1<<min(width, 32))
		size += width / 8
	}
	f.Keywords["$TOT"] = strconv.Itoa(len(data) / size)
	return f
}

// Floats returns a sound file of little-endian float32 values, one event after another.
func Floats(channels int, values ...float64) *File {
	var data []byte
	for _, x := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(x)))
	}
	return New("F", "1,2,3,4", data, slices.Repeat([]int{32}, channels)...)
}

// Bytes returns the file.
func (f *File) Bytes() []byte {
	const textStart = 58
	var text []byte
	for _, key := range slices.Sorted(maps.Keys(f.Keywords)) {
		text = fmt.Appendf(text, "/%s/%s", key, f.Keywords[key])
	}
	text = append(text, f.Ending...)
	head := fmt.Sprintf("FCS%s    %8d%8d%8d%8d%8d%8d%s", f.Version, textStart, textStart+len(text)-1, f.Begin, f.End, 0, 0, text)
	return slices.Concat(fmt.Appendf(nil, "%s%*s", head, DataStart-len(head), ""), f.Data, []byte(f.Trailer))
}
