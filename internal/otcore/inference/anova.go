package inference

import (
	"context"
	"slices"

	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

// Layout places each vector in a group and in a stratum. Both count from 0, and
// every group has at least two members.
type Layout struct {
	Groups []int
	Strata []int
}

// Confounded reports whether no stratum holds two groups, so that there is nothing to permute.
func (l Layout) Confounded() bool {
	for _, members := range listGroups(l.Strata) {
		if slices.ContainsFunc(members, func(i int) bool { return l.Groups[i] != l.Groups[members[0]] }) {
			return false
		}
	}
	return true
}

// Comparison holds the tests of whether groups differ.
type Comparison struct {
	Joint, Location, Spread Test
}

// Compare is the Fréchet analysis of variance of Dubey and Müller. Group j has
// share λⱼ, variance Vⱼ, and variance σⱼ² of its squared distances; F is the
// variance between the groups, and V̄ the mean of the Vⱼ with weights λⱼ/σⱼ².
//
//	spread   = n·Σ (λⱼ/σⱼ²)·(Vⱼ − V̄)²
//	joint    = spread + n·F² / Σ λⱼ²σⱼ²
//	location = n·F / Σ (1−λⱼ)·Vⱼ·nⱼ/(nⱼ−1)
//
// The last is Brown and Forsythe's ratio, which unequal spreads mislead far less
// than they do F. It is taken after removing each stratum's mean, since a
// difference between strata could otherwise cancel one between groups.
func Compare(ctx context.Context, s *Sample, layout Layout, p Permutations) (Comparison, error) {
	strata := slices.DeleteFunc(listGroups(layout.Strata), func(members []int) bool { return members == nil })
	if len(strata) == 1 {
		return analyse(ctx, s, layout.Groups, strata, p)
	}
	c, err := analyse(ctx, s, layout.Groups, strata, p.part(0, 2))
	if err != nil {
		return c, err
	}
	adjusted, err := s.within(ctx, strata)
	if err != nil {
		return c, err
	}
	within, err := analyse(ctx, adjusted, layout.Groups, strata, p.part(1, 2))
	c.Location = within.Location
	return c, err
}

// within returns the points less the means of their strata.
func (s *Sample) within(ctx context.Context, strata [][]int) (*Sample, error) {
	rest := s.points
	rest.Data = slices.Clone(rest.Data)
	mean := make([]float64, rest.Width)
	for _, members := range strata {
		clear(mean)
		for _, i := range members {
			simd.Axpy(1/float64(len(members)), rest.Row(i), mean)
		}
		for _, i := range members {
			simd.Sub(rest.Row(i), rest.Row(i), mean)
		}
	}
	return standardize(ctx, rest, s.noise)
}

// Pair is a comparison of groups A and B alone. Its tests keep no null distributions.
type Pair struct {
	A, B       int
	Confounded bool // they share no stratum, and every P is 1
	Comparison
}

// ComparePairs compares every two groups.
func ComparePairs(ctx context.Context, s *Sample, layout Layout, p Permutations) ([]Pair, error) {
	members := listGroups(layout.Groups)
	var pairs []Pair
	for a := range members {
		for b := a + 1; b < len(members); b++ {
			both := slices.Concat(members[a], members[b])
			own := Layout{Groups: make([]int, len(both)), Strata: make([]int, len(both))}
			for k, i := range both {
				own.Groups[k], own.Strata[k] = min(1, k/len(members[a])), layout.Strata[i]
			}
			subset, err := s.subset(ctx, both)
			if err != nil {
				return nil, err
			}
			c, err := Compare(ctx, subset, own, p.part(len(pairs), len(members)*(len(members)-1)/2))
			if err != nil {
				return nil, err
			}
			c.Joint.Null, c.Location.Null, c.Spread.Null = nil, nil, nil
			pairs = append(pairs, Pair{a, b, own.Confounded(), c})
		}
	}
	return pairs, nil
}

func analyse(ctx context.Context, s *Sample, of []int, strata [][]int, p Permutations) (Comparison, error) {
	counts := countGroups(of, slices.Max(of)+1)
	batch, newEvaluator := manyGroups(s.points, of, counts)
	if len(counts) == 2 {
		batch, newEvaluator = twoGroups(s.points, of, counts)
	}
	all, err := permute(ctx, p, strata, batch, newEvaluator)
	if err != nil {
		return Comparison{}, err
	}
	joint, location, spread := make([]float64, len(all)), make([]float64, len(all)), make([]float64, len(all))
	for b, t := range all {
		joint[b], location[b], spread[b] = t.joint, t.location, t.spread
	}
	return Comparison{newTest(joint), newTest(location), newTest(spread)}, nil
}

// anova holds the statistics of one arrangement.
type anova struct{ joint, location, spread float64 }

// moments describes one group of a sample whose variance is 1.
type moments struct {
	offset   float64 // the squared length of its mean
	variance float64 // V
	scatter  float64 // σ²
}

// The least variance that can be told from 0 once it has been found by
// subtraction from the sample's, and the least σ² likewise.
const (
	leastVariance = 1e-12
	leastScatter  = leastVariance * leastVariance
)

// summarize returns the statistics of an arrangement in which vector i is in
// group of[order[i]], at the given squared distance from that group's mean.
// The groups come with their offsets, and are otherwise scratch.
func summarize(groups []moments, counts, of, order []int, squares []float64) anova {
	for i, square := range squares {
		groups[of[order[i]]].variance += square
	}
	for j, count := range counts {
		groups[j].variance /= float64(count)
	}
	for i, square := range squares {
		g := &groups[of[order[i]]]
		g.scatter += (square - g.variance) * (square - g.variance)
	}
	n := float64(len(squares))
	var between, expected, pooled float64
	for j, g := range groups {
		count := float64(counts[j])
		between += count / n * g.offset
		expected += (1 - count/n) * g.variance * count / (count - 1)
		pooled += g.scatter / n
		groups[j].scatter /= count
	}
	// σ² is 0 in any group of two, and in a group of copies. Such a group borrows
	// the pooled value or, if that is 0 too, the square of the sample's variance.
	if pooled <= leastScatter {
		pooled = 1
	}
	var weights, centre, scale, spread float64
	for j, g := range groups {
		if g.scatter <= leastScatter {
			g.scatter = pooled
		}
		share := float64(counts[j]) / n
		scale += share * share * g.scatter
		// West's update of a weighted mean and sum of squares.
		weight, gap := share/g.scatter, g.variance-centre
		spread += weight * weights / (weight + weights) * gap * gap
		weights += weight
		centre += weight / weights * gap
	}
	return anova{joint: n * (spread + between*between/scale), location: n * between / max(expected, leastVariance), spread: n * spread}
}
