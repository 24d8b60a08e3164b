//go:build unix

package rig

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// File is an upload.
type File struct {
	Content []byte
	Query   string
}

// Grind is a job on 2-D samples whose work grows with its iterations, since it
// cannot reach its tolerance.
func Grind(iterations int) Task {
	return Task{"barycenter", fmt.Sprintf(`{"grid": {"size": [128, 128]}, "debiased": true, "tolerance": 1e-300,
		"max_iterations": %d, "accept_unconverged": true}`, iterations)}
}

// Samples describes seeded Gaussian samples, each with a mean of its own.
type Samples struct{ Measures, Points, Dim int }

// each visits every coordinate in order.
func (s Samples) each(visit func(measure, point, k int, x float64)) {
	random := rand.New(rand.NewPCG(uint64(s.Measures), uint64(s.Points)))
	for measure := range s.Measures {
		mean := random.Float64()
		for i := range s.Points * s.Dim {
			visit(measure, i/s.Dim, i%s.Dim, mean+random.NormFloat64())
		}
	}
}

// CSV returns the samples as a long table.
func (s Samples) CSV() File {
	out := []byte("id")
	for k := range s.Dim {
		out = fmt.Appendf(out, ",x%d", k)
	}
	s.each(func(measure, _, k int, x float64) {
		if k == 0 {
			out = strconv.AppendInt(append(out, "\nm"...), int64(measure), 10)
		}
		out = strconv.AppendFloat(append(out, ','), x, 'f', 6, 64)
	})
	return File{Content: append(out, '\n')}
}

// JSON returns the samples as a document.
func (s Samples) JSON() File {
	out := []byte(`{"kind":"samples","measures":[{"points":[[`)
	s.each(func(measure, point, k int, x float64) {
		switch {
		case k > 0:
			out = append(out, ',')
		case point > 0:
			out = append(out, "],["...)
		case measure > 0:
			out = append(out, `]]},{"points":[[`...)
		}
		out = strconv.AppendFloat(out, x, 'f', -1, 64)
	})
	return File{Content: append(out, "]]}]}"...)}
}

// NPY returns the samples as an array of float64.
func (s Samples) NPY() File {
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d, %d), }", s.Measures, s.Points, s.Dim)
	out := fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header)
	s.each(func(_, _, _ int, x float64) { out = binary.LittleEndian.AppendUint64(out, math.Float64bits(x)) })
	return File{out, "kind=samples"}
}

// FCS returns all the points as the events of one file of float32.
func (s Samples) FCS() File {
	const textStart, dataStart = 58, 4096
	events := s.Measures * s.Points
	var text strings.Builder
	fmt.Fprintf(&text, "/$MODE/L/$DATATYPE/F/$BYTEORD/1,2,3,4/$NEXTDATA/0/$PAR/%d/$TOT/%d/$BEGINDATA/%d/$ENDDATA/%d/",
		s.Dim, events, dataStart, dataStart+4*events*s.Dim-1)
	for k := 1; k <= s.Dim; k++ {
		fmt.Fprintf(&text, "$P%[1]dN/x%[1]d/$P%[1]dB/32/$P%[1]dE/0,0/$P%[1]dR/1024/", k)
	}
	out := fmt.Appendf(nil, "FCS3.1    %8d%8d%8d%8d%8d%8d%-*s", textStart, textStart+text.Len()-1, 0, 0, 0, 0, dataStart-textStart, text.String())
	s.each(func(_, _, _ int, x float64) {
		out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(x)))
	})
	return File{Content: out}
}
