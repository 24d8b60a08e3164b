package quantile

import (
	"context"
	"slices"
	"sort"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
)

// weightedSum returns Σ wᵢ·fᵢ. It cuts [0,1] into slabs whose breakpoints fit in
// cache, and sweeps each from left to right, keeping the sum's value and slope.
func weightedSum(ctx context.Context, terms []weighted) (Func, error) {
	pieces, sloped := 0, false
	for _, term := range terms {
		pieces, sloped = pieces+term.Len(), sloped || term.Hi != nil
	}
	// Each slab looks at every term, so it must hold several pieces of each.
	slabs := make([]Func, 1+pieces/max(1<<14, 4*len(terms)))
	sweepers := make([]sweeper, parallel.Width())
	err := parallel.For(ctx, len(slabs), func(worker, k int) error {
		from, to := float64(k)/float64(len(slabs)), float64(k+1)/float64(len(slabs))
		slabs[k] = sweepers[worker].sweep(terms, from, to, sloped)
		return nil
	})
	if err != nil {
		return Func{}, err
	}
	return join(slabs), nil
}

// line is a weighted piece of a function.
type line struct{ lo, hi, slope float64 }

// line returns piece j. One of next to no mass counts as flat, since its slope would swamp the others.
func (f *weighted) line(j int) line {
	lo, mass := f.weight*f.Lo[j], f.End(j)-f.Start(j)
	if f.Hi == nil || mass < 1e-15 {
		return line{lo, lo, 0}
	}
	hi := f.weight * f.Hi[j]
	return line{lo, hi, (hi - lo) / mass}
}

// turn is where one term leaves a piece for the next.
type turn struct{ oldValue, newValue, oldSlope, newSlope float64 }

type sweeper struct {
	levels []float64
	turns  []turn
}

// sweep returns the pieces of the sum that end after from, and by to. Since every
// number leaves its compensated sum just as it entered, no outlier leaves a trace.
func (s *sweeper) sweep(terms []weighted, from, to float64, sloped bool) Func {
	var value, slope otcore.Sum
	s.levels, s.turns = s.levels[:0], s.turns[:0]
	start := 0.0 // the last breakpoint up to from
	firsts := make([]int, len(terms))
	for i, f := range terms {
		firsts[i] = sort.Search(f.Len(), func(j int) bool { return f.End(j) > from })
		start = max(start, f.Start(firsts[i]))
	}
	for i, f := range terms {
		j := firsts[i]
		here := f.line(j)
		value.Add(here.lo + here.slope*(start-f.Start(j)))
		slope.Add(here.slope)
		for ; j < f.Len() && f.End(j) <= to; j++ {
			next := f.line(min(j+1, f.Len()-1))
			s.levels, s.turns = append(s.levels, f.End(j)), append(s.turns, turn{here.hi, next.lo, here.slope, next.slope})
			here = next
		}
	}
	sum := Func{Lo: make([]float64, 0, len(s.levels)), Ends: make([]float64, 0, len(s.levels))}
	if sloped {
		sum.Hi = make([]float64, 0, len(s.levels))
	}
	for _, k := range Order(s.levels) {
		if end := s.levels[k]; end > start {
			sum.Lo, sum.Ends = append(sum.Lo, value.Value()), append(sum.Ends, end)
			if sloped {
				value.Add(slope.Value() * (end - start))
				sum.Hi = append(sum.Hi, value.Value())
			}
			start = end
		}
		t := s.turns[k]
		if t.newValue != t.oldValue {
			value.Add(-t.oldValue)
			value.Add(t.newValue)
		}
		slope.Add(-t.oldSlope)
		slope.Add(t.newSlope)
	}
	return sum
}

// join puts slabs end to end, and keeps rounding from unsorting their values.
func join(slabs []Func) Func {
	var lo, hi, ends [][]float64
	for _, slab := range slabs {
		lo, hi, ends = append(lo, slab.Lo), append(hi, slab.Hi), append(ends, slab.Ends)
	}
	f := Func{Lo: slices.Concat(lo...), Hi: slices.Concat(hi...), Ends: slices.Concat(ends...)}
	top := f.Lo[0]
	for j := range f.Lo {
		top = max(top, f.Lo[j])
		f.Lo[j] = top
		if f.Hi != nil {
			top = max(top, f.Hi[j])
			f.Hi[j] = top
		}
	}
	return f
}
