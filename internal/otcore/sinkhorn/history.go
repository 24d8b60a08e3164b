package sinkhorn

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// historyLen is the moves that are remembered. More save almost no iterations.
const historyLen = 4

// history remembers the last moves s of the unknowns, and the fall y in
// Sinkhorn's step over each. Inner products are weighted by the masses, in which
// that step is the gradient. Both accelerations work on those products alone,
// so an iteration passes over the vectors twice: to combine them and to record.
//
// With a preconditioner P, the pairs hold Py in place of y. Since P is symmetric,
// every product can still be taken against the newest step and its plain fall.
type history struct {
	masses []float64
	pairs  []*pair // oldest first
	spare  []*pair
	move   *pair // the move under way; its y holds the direction at its start
	plain  bool  // that move is Sinkhorn's own step

	preconditioner preconditioner // or nil
	direction      []float64      // P·step
	lastStep       []float64      // with a preconditioner, the step that the move started from

	stepNorm float64 // ⟨step, P·step⟩
	stride   float64 // lengthens the step where there is no curvature to go by
	partial  [][historyLen]products
}

type pair struct {
	s, y []float64
	products
	sy, yy [historyLen]float64 // ⟨older s, y⟩ and ⟨older y, y⟩, indexed by how much older
}

// products are a pair's inner products with the current step and the newest y.
type products struct{ sStep, yStep, sNewY, yNewY, stepStep float64 }

// mixture is a direction, as coefficients of the step and of each pair's vectors.
type mixture struct {
	step float64
	s, y [historyLen]float64
}

func newHistory(masses []float64) *history {
	return &history{
		masses: masses, stride: 1,
		partial: make([][historyLen]products, blocksOf(len(masses))),
	}
}

func (h *history) precondition(p preconditioner) {
	h.preconditioner, h.direction, h.lastStep = p, make([]float64, len(h.masses)), make([]float64, len(h.masses))
}

// restart begins anew, at a point with the given step.
func (h *history) restart(ctx context.Context, step []float64) (err error) {
	h.forget()
	if h.preconditioner == nil {
		h.direction = step
		return nil
	}
	if err = h.preconditioner.fit(ctx); err == nil {
		h.stepNorm, err = h.preconditioner.apply(ctx, h.direction, step)
	}
	return err
}

// startStep returns the step at the start of the move under way.
func (h *history) startStep() []float64 {
	if h.preconditioner == nil {
		return h.move.y
	}
	return h.lastStep
}

func (h *history) forget() {
	h.spare, h.pairs, h.stride = append(h.spare, h.pairs...), nil, 1
}

// quasiNewton returns the L-BFGS direction (Nocedal 1980), by its two loops.
func (h *history) quasiNewton() mixture {
	if len(h.pairs) > 0 {
		h.lengthenIfFlat()
	}
	if len(h.pairs) == 0 {
		return mixture{step: h.stride}
	}
	var alpha [historyLen]float64
	for i, p := range slices.Backward(h.pairs) {
		dot := p.sStep
		for j := i + 1; j < len(h.pairs); j++ {
			dot -= alpha[j] * h.pairs[j].sy[j-i]
		}
		alpha[i] = dot / p.sy[0]
	}
	newest := h.pairs[len(h.pairs)-1]
	m := mixture{step: newest.sy[0] / newest.yy[0]}
	if h.preconditioner == nil {
		m.step = max(m.step, 1) // Sinkhorn's step is never too long
	}
	for i := range h.pairs {
		m.y[i] = -m.step * alpha[i]
	}
	for i, p := range h.pairs {
		dot := m.step * p.yStep
		for j := range h.pairs {
			dot += m.y[j] * h.yy(i, j)
			if j < i {
				dot += m.s[j] * p.sy[i-j]
			}
		}
		m.s[i] = alpha[i] - dot/p.sy[0]
	}
	return m
}

// anderson returns the direction that leaves the least step, to first order
// (Anderson 1965). Unlike L-BFGS, it does not need a value to climb.
func (h *history) anderson() mixture {
	m, n := mixture{step: 1}, len(h.pairs)
	if n == 0 {
		return m
	}
	gram, target := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	for i, p := range h.pairs {
		for j := range i {
			gram.SetSym(i, j, h.yy(i, j))
		}
		gram.SetSym(i, i, p.yy[0]*(1+1e-8))
		target.SetVec(i, p.yStep)
	}
	var factors mat.Cholesky
	if !factors.Factorize(gram) || factors.SolveVecTo(target, target) != nil {
		return m
	}
	for i := range n {
		m.s[i], m.y[i] = target.AtVec(i), -target.AtVec(i)
	}
	return m
}

func (h *history) yy(i, j int) float64 { return h.pairs[max(i, j)].yy[max(i, j)-min(i, j)] }

// begin starts a move.
func (h *history) begin() {
	if len(h.spare) == 0 {
		h.spare = append(h.spare, &pair{s: make([]float64, len(h.masses)), y: make([]float64, len(h.masses))})
	}
	h.move, h.spare = h.spare[len(h.spare)-1], h.spare[:len(h.spare)-1]
}

// propose moves x by a mixture, and returns the value's slope along the move.
func (h *history) propose(ctx context.Context, x, step []float64, m mixture) (float64, error) {
	h.begin()
	h.plain = m == mixture{step: 1} && h.preconditioner == nil
	slope := m.step * h.stepNorm
	for i, p := range h.pairs {
		slope += m.s[i]*p.sStep + m.y[i]*p.yStep
	}
	return slope, parallel.Blocks(ctx, len(x), blockLen, func(_, lo, hi int) error {
		s := h.move.s[lo:hi]
		clear(s)
		simd.Axpy(m.step, h.direction[lo:hi], s)
		for i, p := range h.pairs {
			simd.Axpy(m.s[i], p.s[lo:hi], s)
			simd.Axpy(m.y[i], p.y[lo:hi], s)
		}
		simd.Axpy(1, s, x[lo:hi])
		copy(h.move.y[lo:hi], h.direction[lo:hi])
		if h.preconditioner != nil {
			copy(h.lastStep[lo:hi], step[lo:hi])
		}
		return nil
	})
}

// impose moves x in a direction found elsewhere.
func (h *history) impose(x, step, direction []float64) {
	h.begin()
	h.plain = false
	copy(h.move.s, direction)
	copy(h.move.y, step)
	simd.Axpy(1, direction, x)
}

// shorten keeps only a share of the move under way.
func (h *history) shorten(x []float64, share float64) {
	for j, s := range h.move.s {
		x[j] -= (1 - share) * s
		h.move.s[j] = share * s
	}
}

// fallBack replaces the move under way by Sinkhorn's step, and forgets the others.
func (h *history) fallBack(x []float64) {
	h.shorten(x, 0)
	copy(h.move.s, h.startStep())
	simd.Axpy(1, h.move.s, x)
	h.forget()
	h.plain = true
}

// record ends the move under way, at a point with the given step.
func (h *history) record(ctx context.Context, step []float64) (err error) {
	if h.preconditioner != nil {
		if h.stepNorm, err = h.preconditioner.apply(ctx, h.direction, step); err != nil {
			return err
		}
	}
	if len(h.pairs) == historyLen {
		h.spare, h.pairs = append(h.spare, h.pairs[0]), h.pairs[1:]
	}
	newest := h.move
	h.pairs = append(h.pairs, newest)
	err = parallel.Blocks(ctx, len(step), blockLen, func(_, lo, hi int) error {
		y, masses := h.startStep()[lo:hi], h.masses[lo:hi]
		simd.Sub(y, y, step[lo:hi])
		if h.preconditioner != nil {
			simd.Sub(newest.y[lo:hi], newest.y[lo:hi], h.direction[lo:hi])
		}
		for i, p := range h.pairs {
			d := simd.CrossDots(masses, p.s[lo:hi], p.y[lo:hi], step[lo:hi], y)
			h.partial[lo/blockLen][i] = products{d[0], d[1], d[2], d[3], d[4]}
		}
		return nil
	})
	for i, p := range h.pairs {
		p.products = products{}
		for block := range h.partial {
			p.add(h.partial[block][i])
		}
		age := len(h.pairs) - 1 - i
		newest.sy[age], newest.yy[age] = p.sNewY, p.yNewY
	}
	if h.preconditioner == nil {
		h.stepNorm = newest.stepStep
	}
	return err
}

// lengthenIfFlat forgets the moves and lengthens the next if the last met no
// curvature, as on the plateau before mass starts to cross a gap.
func (h *history) lengthenIfFlat() {
	if newest := h.pairs[len(h.pairs)-1]; !(newest.sy[0] > 1e-9*newest.sStep && newest.sy[0] > 0 && newest.yy[0] > 0) {
		stride := 1.0
		if len(h.pairs) == 1 && newest.sStep > 0 {
			stride = 4 * newest.sStep / h.stepNorm
		}
		h.forget()
		h.stride = stride
	}
}

func (p *products) add(q products) {
	p.sStep += q.sStep
	p.yStep += q.yStep
	p.sNewY += q.sNewY
	p.yNewY += q.yNewY
	p.stepStep += q.stepStep
}
