// Package simplex solves the exact transport problem between point clouds.
package simplex

import (
	"context"
	"math"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Memory returns a bound on the bytes that Solve needs for clouds of n and m points.
func Memory(n, m, dim int) int64 { return int64(n+m) * int64(600+32*dim) }

// Solve returns an optimal plan from a to b. Warm is nil, or a plan between
// clouds with the same masses at other positions, from which the search starts.
func Solve(ctx context.Context, a, b otcore.Cloud, warm *Plan) (*Plan, error) {
	x, xIndex, supply := support(a)
	y, yIndex, demand := support(b)
	n, m := len(supply), len(demand)
	var forest []arc
	if warm != nil {
		forest = warm.forest
	} else {
		for i, j := 0, 0; i < n; {
			flow := min(supply[i], demand[j])
			forest = append(forest, arc{int32(i), int32(n + j), flow})
			if supply[i] -= flow; supply[i] == 0 {
				i++
			}
			if demand[j] -= flow; demand[j] == 0 {
				j++
			}
		}
	}
	var t tree
	t.build(n, m, forest)
	for pivoted := true; pivoted; {
		for v := t.next[t.root]; v != t.root; v = t.next[v] {
			if p := t.parent[v]; p != t.root && v < t.sources {
				t.price[v] = t.price[p] + otcore.Cost(x.Point(int(v)), y.Point(int(p)-n))
			} else if p != t.root {
				t.price[v] = t.price[p] - otcore.Cost(x.Point(int(p)), y.Point(int(v)-n))
			}
		}
		pivoted = false
		for i := range n {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			best, least := 0, math.Inf(1)
			for j := range m {
				if c := otcore.Cost(x.Point(i), y.Point(j)) + t.price[n+j]; c < least {
					best, least = j, c
				}
			}
			if least-t.price[i] < -1e-12*(math.Abs(t.price[i])+math.Abs(t.price[n+best])) {
				t.pivot(int32(i), int32(n+best), least-t.price[i])
				pivoted = true
			}
		}
	}
	plan := &Plan{}
	for v := range t.root {
		if e := t.arcAbove(v); e.flow > 0 {
			i, j, mass := xIndex[e.source], yIndex[int(e.sink)-n], float64(e.flow)/unit
			plan.forest = append(plan.forest, e)
			plan.From, plan.To, plan.Mass = append(plan.From, i), append(plan.To, j), append(plan.Mass, mass)
			plan.Cost += mass * otcore.Cost(a.Point(int(i)), b.Point(int(j)))
		}
	}
	return plan, nil
}

const unit = 1 << 60

func support(c otcore.Cloud) (points otcore.Cloud, index []int32, masses []int64) {
	points.Dim = c.Dim
	var total int64
	for i := range c.Len() {
		if w := c.Weight(i); w > 0 {
			points.Coords, index = append(points.Coords, c.Point(i)...), append(index, int32(i))
			masses = append(masses, int64(math.Ceil(w*unit)))
			total += masses[len(masses)-1]
		}
	}
	heaviest := 0
	for i, mass := range masses {
		if mass > masses[heaviest] {
			heaviest = i
		}
	}
	masses[heaviest] += unit - total
	return points, index, masses
}
