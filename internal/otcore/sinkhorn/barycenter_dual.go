package sinkhorn

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// barycenterDual is the dual of a Barycenter. Its unknowns are gᵢ = log vᵢ on
// the occupied nodes of each input, then log c if debiased. Its value is
// Σ wᵢ⟨qᵢ,gᵢ⟩ − log Σ Π(Kvᵢ)^wᵢ, which holds for any weights and any start.
type barycenterDual struct {
	Barycenter
	kernel gridKernel
	whole  box

	members []int     // the inputs of positive weight
	weights []float64 // per member
	offsets []int     // where each member's unknowns start, and where the last end
	batches []batch

	masses    []float64 // wᵢ·qᵢ, per unknown
	logMasses []float64 // log qᵢ, per unknown

	blurred   []float64 // log Kvᵢ on the whole grid, per member
	logCenter []float64 // log r
	scratch   []float64 // per node
	shift     float64   // the logarithm of the factor that gave r mass 1
}

// batch is members first up to last.
type batch struct {
	support
	first, last int
}

func newBarycenterDual(ctx context.Context, b Barycenter) (*barycenterDual, error) {
	nodes := b.Grid.Len()
	p := &barycenterDual{
		Barycenter: b, whole: wholeBox(b.Grid), offsets: []int{0},
		scratch: make([]float64, nodes), logCenter: make([]float64, nodes),
	}
	for i, weight := range b.Weights {
		if weight > 0 {
			p.members, p.weights = append(p.members, i), append(p.weights, weight)
			p.offsets = append(p.offsets, p.offsets[len(p.offsets)-1]+otcore.Occupied(b.input(i)))
		}
	}
	unknowns := p.offsets[len(p.members)]
	if b.Debiased {
		unknowns += nodes
	}
	p.masses, p.logMasses = make([]float64, unknowns), make([]float64, unknowns)
	p.blurred = make([]float64, len(p.members)*nodes)
	// On a line, the kernel's lanes can only be filled by taking several measures at once.
	size := 1
	if b.Grid.Dim() == 1 {
		size = simd.Lanes
	}
	p.batches = make([]batch, (len(p.members)+size-1)/size)
	return p, parallel.Blocks(ctx, len(p.members), size, func(_, first, last int) error {
		var inputs [][]float64
		for m := first; m < last; m++ {
			inputs = append(inputs, b.input(p.members[m]))
			masses := occupied(p.masses[p.offsets[m]:p.offsets[m]], inputs[m-first])
			simd.Log(p.logMasses[p.offsets[m]:], masses)
			for j := range masses {
				masses[j] *= p.weights[m]
			}
		}
		p.batches[first/size] = batch{newSupport(b.Grid, inputs...), first, last}
		return nil
	})
}

func (p *barycenterDual) setEpsilon(epsilon float64) { p.kernel = newGridKernel(p.Grid, epsilon) }

func (p *barycenterDual) evaluate(ctx context.Context, x, logKu []float64) (float64, error) {
	inputs := p.offsets[len(p.members)]
	logC := x[inputs:]
	if err := p.toCenter(ctx, x, logC); err != nil {
		return 0, err
	}
	value := p.normalize()
	if err := p.toInputs(ctx, logKu); err != nil || !p.Debiased {
		return value, err
	}
	return value, p.debias(ctx, logC, logKu[inputs:])
}

// toCenter sets blurred, and logCenter to their mean plus log c if there is one.
func (p *barycenterDual) toCenter(ctx context.Context, x, logC []float64) error {
	err := p.eachBatch(ctx, func(w *workspace, b batch, unknowns span, blurred field) error {
		return p.kernel.apply(ctx, w, blurred, b.scatter(&w.a, x[unknowns.lo:unknowns.hi]))
	})
	if err != nil {
		return err
	}
	nodes := len(p.logCenter)
	clear(p.logCenter)
	copy(p.logCenter, logC)
	perTask := min(4096, max(64, nodes/2+simd.Lanes)&^(simd.Lanes-1)) // long runs, which the processor prefetches
	return parallel.Blocks(ctx, nodes, perTask, func(_, lo, hi int) error {
		for m, weight := range p.weights {
			simd.Axpy(weight, p.blurred[m*nodes+lo:m*nodes+hi], p.logCenter[lo:hi])
		}
		return nil
	})
}

// toInputs sets logKu for uᵢ = r/Kvᵢ.
func (p *barycenterDual) toInputs(ctx context.Context, logKu []float64) error {
	return p.eachBatch(ctx, func(w *workspace, b batch, unknowns span, blurred field) error {
		w.b = resize(w.b, len(blurred.values))
		for at := 0; at < len(w.b); at += len(p.logCenter) {
			simd.Sub(w.b[at:], p.logCenter, blurred.values[at:])
		}
		back := b.field(&w.a)
		err := p.kernel.apply(ctx, w, back, field{p.whole, w.b})
		b.gather(logKu[unknowns.lo:unknowns.hi], back)
		return err
	})
}

func (p *barycenterDual) eachBatch(ctx context.Context, visit func(w *workspace, b batch, unknowns span, blurred field) error) error {
	nodes := len(p.logCenter)
	const nodesPerTask = 1 << 13
	perTask := 1 + nodesPerTask/(nodes*p.batches[0].count)
	return parallel.Blocks(ctx, len(p.batches), perTask, func(_, lo, hi int) error {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		for _, b := range p.batches[lo:hi] {
			blurred := field{p.whole, p.blurred[b.first*nodes : b.last*nodes]}
			if err := visit(w, b, span{p.offsets[b.first], p.offsets[b.last]}, blurred); err != nil {
				return err
			}
		}
		return nil
	})
}

// normalize scales the barycenter to mass 1, raising it to the floor where it
// must, and returns the dual's value less its linear part.
func (p *barycenterDual) normalize() float64 {
	top := simd.Max(p.logCenter)
	simd.ExpShifted(p.scratch, p.logCenter, -top)
	p.shift = math.Log(floorScale(p.scratch, p.Floor)) - top
	floats.AddConst(p.shift, p.logCenter)
	value := p.shift
	if p.Floor > 0 {
		logFloor := math.Log(p.Floor)
		for j, x := range p.logCenter {
			value += p.Floor * max(logFloor-x, 0)
			p.logCenter[j] = max(x, logFloor)
		}
	}
	return value
}

// floorScale returns the s for which Σ max(s·mass, floor) = 1. Each round
// assumes that the entries now under the floor stay there, and s only falls.
func floorScale(masses []float64, floor float64) float64 {
	if floor == 0 {
		return 1 / floats.Sum(masses)
	}
	for scale := math.MaxFloat64; ; {
		var free otcore.Sum
		left := 1.0
		for _, mass := range masses {
			if mass*scale >= floor {
				free.Add(mass)
			} else {
				left -= floor
			}
		}
		next := left / free.Value()
		if !(next < scale) {
			return next
		}
		scale = next
	}
}

// debias measures how far c·Kc is from r, which stands as the mass of those unknowns.
func (p *barycenterDual) debias(ctx context.Context, logC, logKc []float64) error {
	inputs := p.offsets[len(p.members)]
	simd.Exp(p.masses[inputs:], p.logCenter)
	copy(p.logMasses[inputs:], p.logCenter)
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	w.a = append(w.a[:0], logC...)
	return p.kernel.apply(ctx, w, field{p.whole, logKc}, field{p.whole, w.a})
}
