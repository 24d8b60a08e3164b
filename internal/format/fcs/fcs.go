// Package fcs reads the Flow Cytometry Standard, versions 2.0 to 3.2, as
// instruments really write it.
package fcs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/budget"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

const headerBytes = 58

// span is a range of bytes as the standard gives it, with both ends included.
type span struct{ begin, end int }

func (s span) length() int { return s.end - s.begin + 1 }

// dataSet is one HEADER, TEXT and DATA. Its offsets count from its own first byte.
type dataSet struct {
	bytes      []byte
	text, data span // as the header has them
	keywords   keywords
	notes      []string
}

// Read returns the scaled events of one data set of a file, counted from 1, as
// an unsealed dataset of one measure, with a note on each quirk that it met.
func Read(ctx context.Context, file []byte, which int, b *budget.Budget) (*dataset.Dataset, []string, error) {
	set, err := open(file)
	for n := 1; err == nil && n < which; n++ {
		if set.next() == nil {
			return nil, nil, invalid.Field("data_set", "is %d, and the file has %d; choose one of those", which, n)
		}
		set, err = open(set.next())
	}
	if err != nil {
		return nil, nil, err
	}
	if set.next() != nil {
		set.note("read data set %d; the file has a further one, which data_set=%d reads", which, which+1)
	}
	layout, err := set.layout()
	if err != nil {
		return nil, nil, err
	}
	events, err := set.events(layout.size)
	if err != nil {
		return nil, nil, err
	}
	if err := b.Hold(len(events)/layout.size, len(layout.channels), 8); err != nil {
		return nil, nil, err
	}
	coords, err := layout.decode(ctx, events)
	if err != nil {
		return nil, nil, err
	}
	data := &dataset.Dataset{Kind: dataset.Samples, Columns: set.columns(len(layout.channels))}
	data.Measures = []dataset.Measure{{Coords: coords, Spillover: set.spillover(data)}}
	return data, set.notes, nil
}

func open(file []byte) (*dataSet, error) {
	if len(file) < headerBytes || !bytes.HasPrefix(file, []byte("FCS")) {
		return nil, invalid.Errorf("the FCS header is truncated or missing; export the file again")
	}
	if version := string(file[3:6]); !slices.Contains([]string{"2.0", "3.0", "3.1", "3.2"}, version) {
		return nil, invalid.Errorf("the file is FCS version %s; export it as FCS 2.0 to 3.2", invalid.Quote(version))
	}
	field := func(n int) int { return whole(string(file[10+8*n : 18+8*n])) }
	set := &dataSet{bytes: file, text: span{field(0), field(1)}, data: span{field(2), field(3)}, keywords: keywords{}}
	text := set.segment(set.text)
	if text == nil {
		return nil, invalid.Errorf("the header puts TEXT at bytes %d to %d, and the file has %d; it is truncated or damaged, so export it again", set.text.begin, set.text.end, len(file))
	}
	set.keywords.add(text)
	// Some instruments keep other things there, such as a zip of their settings.
	if more := set.segment(set.keywordSpan("STEXT")); more != nil && more[0] == text[0] {
		set.keywords.add(more)
	}
	return set, nil
}

// segment returns the bytes of a span, which may end one past the file, or nil.
func (s *dataSet) segment(at span) []byte {
	if at.begin < headerBytes || at.end <= at.begin || at.end > len(s.bytes) {
		return nil
	}
	return s.bytes[at.begin:min(at.end+1, len(s.bytes))]
}

func (s *dataSet) keywordSpan(name string) span {
	return span{whole(s.keywords["$BEGIN"+name]), whole(s.keywords["$END"+name])}
}

func (s *dataSet) next() []byte {
	if at := whole(s.keywords["$NEXTDATA"]); at > s.text.end && at < len(s.bytes) && bytes.HasPrefix(s.bytes[at:], []byte("FCS")) {
		return s.bytes[at:]
	}
	return nil
}

func (s *dataSet) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// events returns DATA. The header and TEXT both say where it is, and either may
// be wrong; $TOT events of the given size settle it.
func (s *dataSet) events(size int) ([]byte, error) {
	inText := s.keywordSpan("DATA")
	claims := slices.DeleteFunc(slices.Compact([]span{s.data, inText}), func(at span) bool { return at.begin < headerBytes })
	total := whole(s.keywords["$TOT"])
	if s.keywords["$TOT"] == "" && len(claims) == 1 { // optional in FCS 2.0
		total = max(claims[0].length()+min(size-1, 1), 0) / size
	}
	switch {
	case total == 0:
		return nil, invalid.Errorf("it has no events ($TOT is %s); leave the file out", invalid.Quote(s.keywords["$TOT"]))
	case total > len(s.bytes)/size:
		return nil, invalid.Errorf("$TOT is %d events of %d bytes, and the whole file has %d bytes; it is truncated, so send or export it again", total, size, len(s.bytes))
	}
	need := total * size
	for _, slack := range []int{0, 1, len(s.bytes)} {
		var starts []int
		for _, claim := range claims {
			if start, ok := s.place(claim, need, slack); ok {
				starts = append(starts, start)
			}
		}
		if starts = slices.Compact(starts); len(starts) > 1 {
			break
		} else if len(starts) == 1 {
			if slack > 0 || len(claims) > 1 {
				s.note("its DATA offsets are inexact; read %d events from byte %d, as $TOT requires", total, starts[0])
			}
			return s.bytes[starts[0] : starts[0]+need], nil
		}
	}
	return nil, invalid.Errorf("the header puts DATA at bytes %d to %d and TEXT at %d to %d, and $TOT (%d events, or %d bytes) does not settle where it is "+
		"in a file of %d bytes; it is truncated or damaged, so export it again", s.data.begin, s.data.end, inText.begin, inText.end, total, need, len(s.bytes))
}

// place returns where DATA starts, if a claim is within slack of the bytes needed.
func (s *dataSet) place(claim span, need, slack int) (start int, ok bool) {
	start = claim.begin
	surplus := cmp.Or(claim.end, len(s.bytes)-1) - start + 1 - need
	switch {
	case surplus > slack || surplus < -min(slack, 1):
		return 0, false
	case surplus == 1 && start == s.text.end && start < len(s.bytes) && s.bytes[start] == s.bytes[s.text.begin]:
		start++ // it starts on the last delimiter of TEXT
	case surplus == -1 && claim.end == len(s.bytes)-1 && start-1 == s.text.end+1 && s.bytes[start-1] != ' ':
		start-- // it ends with the file, and leaves a stray byte after TEXT
	}
	if start+need > len(s.bytes) || start < s.text.end && start+need > s.text.begin {
		return 0, false
	}
	// What follows may be padding, but not further events.
	after := s.bytes[start+need : min(len(s.bytes), start+need+max(surplus, 0))]
	return start, surplus <= 1 || len(bytes.Trim(after, " \x000")) == 0
}
