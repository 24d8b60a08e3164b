package simplex

import (
	"context"
	"math"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// rounding bounds the error of a reduced cost, relative to the prices in it.
const rounding = 0x1p-44

// network solves the transport problem between two levels.
type network struct {
	tree
	levels     [2]level
	mass       []int64 // of each node
	total      int64
	pricer     pricer
	candidates []candidate

	spare  []candidate
	low    []float64
	forest []arc
}

// adopt makes a sketch the current plan, and its potentials the prices.
func (w *network) adopt(sources, sinks level, s *sketch) {
	n := int32(len(sources.mass))
	w.levels, w.total = [2]level{sources, sinks}, 0
	w.mass = append(append(w.mass[:0], sources.mass...), sinks.mass...)
	w.forest = w.forest[:0]
	for _, l := range s.links {
		w.forest = append(w.forest, arc{l.site[0], n + l.site[1], l.flow})
		w.total += l.flow
	}
	w.build(len(sources.mass), len(sinks.mass), w.forest)
	copy(w.price, s.potential[0])
	for j, v := range s.potential[1] {
		w.price[int(n)+j] = -v
	}
}

func (w *network) appendLinks(links []link) []link {
	for v := range w.root {
		if a := w.arcAbove(v); a.flow > 0 {
			links = append(links, link{[2]int32{a.source, a.sink - w.sources}, a.flow})
		}
	}
	return links
}

// appendPotentials appends the potential of each sink.
func (w *network) appendPotentials(potentials []float64) []float64 {
	for _, price := range w.price[w.sources:w.root] {
		potentials = append(potentials, -price)
	}
	return potentials
}

func (w *network) cost(a arc) float64 {
	return otcore.Cost(w.levels[0].Point(int(a.source)), w.levels[1].Point(int(a.sink-w.sources)))
}

// optimize pivots until no arc of the whole problem has a negative reduced cost
// or, if it need not be exact, until few have. The prices that it starts from are
// a guess, which picks the first candidates.
func (w *network) optimize(ctx context.Context, exact bool, progress otcore.Progress) (err error) {
	w.pricer.load(w.levels[0], w.levels[1])
	if w.candidates, err = w.pricer.search(ctx, w.candidates[:0], &w.tree, w.price, true); err != nil {
		return err
	}
	w.reprice()
	w.shuffle()
	if _, err := w.improve(ctx); err != nil {
		return err
	}
	for {
		w.prune()
		before := len(w.candidates)
		if w.candidates, err = w.pricer.search(ctx, w.candidates, &w.tree, w.price, false); err != nil {
			return err
		}
		found := len(w.candidates) - before
		if found == 0 {
			return nil
		}
		progress.Report(1 - math.Log(float64(found))/math.Log(float64(8*w.root)))
		w.shuffle()
		if pivots, err := w.improve(ctx); err != nil || pivots == 0 || !exact && found < int(w.root)/2 {
			return err
		}
	}
}

func (w *network) shuffle() {
	n := len(w.candidates)
	stride := w.block()
	w.spare = w.spare[:0]
	stride = max(1, n/stride)
	for first := range stride {
		for k := first; k < n; k += stride {
			w.spare = append(w.spare, w.candidates[k])
		}
	}
	w.candidates, w.spare = w.spare, w.candidates
}

func (w *network) block() int {
	return max(8, int(0.4*math.Sqrt(float64(len(w.candidates)))))
}

func (w *network) prune() {
	keep := 3 * int(w.root)
	if len(w.candidates) <= keep {
		return
	}
	var sample [63]float64
	for k := range sample {
		c := w.candidates[k*len(w.candidates)/len(sample)]
		sample[k] = c.cost - w.price[c.source] + w.price[c.sink]
	}
	slices.Sort(sample[:])
	limit := sample[len(sample)*keep/len(w.candidates)]
	w.candidates = slices.DeleteFunc(w.candidates, func(c candidate) bool { return c.cost-w.price[c.source]+w.price[c.sink] > limit })
}

// improve pivots until no candidate has a negative reduced cost, and leaves the prices fresh.
func (w *network) improve(ctx context.Context) (pivots int, err error) {
	list, price, block := w.candidates, w.price, w.block()
	// Pivots add their rounding to the prices, so what counts as negative
	// recedes with the largest prices met, and their number is limited.
	drift, budget := 0.0, 64*int(w.root)
	for at, clean := 0, 0; clean < len(list) && pivots < budget; {
		end := min(at+block, len(list))
		if best, least := mostNegative(list[at:end], price, -drift); best != none {
			c := list[at+best]
			drift = max(drift, rounding*(math.Abs(price[c.source])+math.Abs(price[c.sink])))
			w.pivot(c.source, c.sink, least)
			clean = 0
			if pivots++; pivots%64 == 0 && ctx.Err() != nil {
				return pivots, ctx.Err()
			}
		} else {
			clean += end - at
		}
		if at = end; at == len(list) {
			at = 0
		}
	}
	if pivots > 0 {
		w.reprice()
	}
	return pivots, nil
}

// mostNegative returns the candidate whose reduced cost is least, if that is
// below limit and is not mere rounding.
func mostNegative(list []candidate, price []float64, limit float64) (best int, least float64) {
	best, least = none, limit
	for k, c := range list {
		from, to := price[c.source], price[c.sink]
		if reduced := c.cost - from + to; reduced < least && reduced < -rounding/2*(math.Abs(from)+math.Abs(to)) {
			best, least = k, reduced
		}
	}
	return best, least
}
