package simplex

import (
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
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
	const keptPerNode = 3
	nodes := int(w.root)
	w.pricer.load(w.levels[0], w.levels[1])
	w.candidates = resize(w.candidates, keptPerNode*nodes+simd.Lanes*int(w.sources))
	if w.candidates, err = w.pricer.search(ctx, w.candidates[:0], &w.tree, true); err != nil {
		return err
	}
	w.reprice()
	if _, err := w.improve(ctx); err != nil {
		return err
	}
	for fewest := math.MaxInt; ; {
		kept := prune(w.candidates, w.price, keptPerNode*nodes)
		w.candidates, err = w.pricer.search(ctx, kept, &w.tree, false)
		found := len(w.candidates) - len(kept)
		if err != nil || found == 0 {
			return err
		}
		// The arcs still to be found fall geometrically from one search to the next.
		fewest = min(fewest, found)
		progress.Report(1 - math.Log(float64(fewest))/math.Log(float64(simd.Lanes*nodes)))
		if pivots, err := w.improve(ctx); err != nil || pivots == 0 || !exact && found < nodes/4 {
			return err
		}
	}
}

// improve pivots until no candidate has a negative reduced cost, or until a new
// search is due, and leaves the prices fresh. Each pivot takes the best arc of the
// next block of candidates.
func (w *network) improve(ctx context.Context) (pivots int, err error) {
	const pivotsPerNode, pivotsPerCheck = 4, 32
	list, price, size := w.candidates, w.price, blockSize(len(w.candidates))
	// Pivots add their rounding to the prices, so what counts as negative recedes with the largest prices met.
	var drift float64
	for at, clean := 0, 0; clean < len(list) && pivots < pivotsPerNode*int(w.root); {
		block := list[at:min(at+size, len(list))]
		if at += len(block); at == len(list) {
			at = 0
		}
		if w.patches.active() {
			w.patches.refresh(price, block)
		}
		c := mostNegative(block, price, -drift)
		if c == nil {
			clean += len(block)
			continue
		}
		drift, clean = max(drift, c.noise(price)), 0
		w.pivot(c.source, c.sink, c.reduced(price))
		if pivots++; pivots%pivotsPerCheck == 0 && ctx.Err() != nil {
			return pivots, ctx.Err()
		}
	}
	if pivots > 0 {
		w.patches.dissolve(price)
		w.reprice()
	}
	return pivots, nil
}
