package quantile

import (
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Table holds functions in the form that is quickest for many distances among them.
type Table struct {
	funcs []Func
	ramps [][]ramp // nil when every function is of equal atoms
}

// ramp is one piece of a function: the probability at which it ends, its value
// there, and half its slope. Positive floats order as their bits do, which lets
// a merge advance by integer arithmetic instead of branches that it would mispredict.
type ramp struct {
	end       uint64
	top, rise float64
}

// NewTable prepares the functions.
func NewTable(funcs []Func) Table {
	t := Table{funcs: funcs}
	if !slices.ContainsFunc(funcs, func(f Func) bool { return !f.equalAtoms() }) {
		return t
	}
	t.ramps = make([][]ramp, len(funcs))
	for i, f := range funcs {
		t.ramps[i] = make([]ramp, f.Len())
		for j, lo := range f.Lo {
			slope := min((f.Top(j)-lo)/(f.End(j)-f.Start(j)), math.MaxFloat64)
			t.ramps[i][j] = ramp{math.Float64bits(f.End(j)), f.Top(j), slope / 2}
		}
	}
	return t
}

// Distance2 returns the squared Wasserstein distance between functions i and j.
func (t Table) Distance2(i, j int) float64 {
	if t.ramps == nil {
		return mergeAtoms(t.funcs[i].Lo, t.funcs[j].Lo)
	}
	return mergeRamps(t.ramps[i], t.ramps[j])
}

// mergeRamps integrates over the intervals on which both functions are linear.
// On each, the mean squared difference is its square at the middle, plus a third
// of the square of its change from there to the end.
func mergeRamps(f, g []ramp) float64 {
	var level, tilt, start float64
	for i, j := uint(0), uint(0); i < uint(len(f)) && j < uint(len(g)); {
		p, q := &f[i], &g[j]
		lead := p.end - q.end
		i += uint((lead - 1) >> 63)
		j += uint(^lead >> 63)
		end := math.Float64frombits(q.end + lead&uint64(int64(lead)>>63))
		width, span := end-start, end+start
		pEnd, qEnd := math.Float64frombits(p.end), math.Float64frombits(q.end)
		middle := p.top - q.top - (p.rise*(pEnd+pEnd-span) - q.rise*(qEnd+qEnd-span))
		change := (p.rise - q.rise) * width
		level += width * middle * middle
		tilt += width * change * change
		start = end
	}
	return level + tilt/3
}

// mergeAtoms compares two sorted samples, counting mass in units of 1/(len(x)·len(y)).
func mergeAtoms(x, y []float64) float64 {
	if len(x) == len(y) {
		return otcore.Cost(x, y) / float64(len(x))
	}
	if len(x) < len(y) {
		x, y = y, x
	}
	// An atom of x is the lighter, so it meets at most two of y.
	light, heavy := len(y), len(x)
	var sum float64
	j, left := 0, heavy
	for _, xi := range x {
		here := min(left, light)
		spills := int(uint(left-light) >> 63)
		d0, d1 := xi-y[j], xi-y[j+spills]
		sum += float64(here)*d0*d0 + float64(light-here)*d1*d1
		j, left = j+spills, left-light+spills*heavy
	}
	return sum / float64(light) / float64(heavy)
}
