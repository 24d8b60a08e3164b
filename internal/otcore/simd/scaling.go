package simd

//go:generate go run -C gen ./scaling -out ../scaling_amd64.s -stubs ../scaling_amd64.go -pkg simd

import "math"

// ScalingStep turns step, which holds log Ku, into Sinkhorn's step
// logQ − x − log Ku. Weighting by masses, it returns the sums of x, of the
// relative error |1 − exp(−step)|, and of |x|.
func ScalingStep(step, x, logQ, masses []float64) (linear, residual, size float64) {
	x, logQ, masses = x[:len(step)], logQ[:len(step)], masses[:len(step)]
	var sums [3]Row
	done := vectorPart(len(step))
	if done > 0 {
		scalingStepAVX2(step[:done], x, logQ, masses, &sums)
	}
	for i := done; i < len(step); i++ {
		step[i] = logQ[i] - x[i] - step[i]
		sums[0][0] += masses[i] * x[i]
		sums[1][0] += masses[i] * math.Abs(1-exp(-step[i]))
		sums[2][0] += masses[i] * math.Abs(x[i])
	}
	return total(sums[0]), total(sums[1]), total(sums[2])
}

// CrossDots returns the weighted inner products ⟨a,x⟩, ⟨b,x⟩, ⟨a,y⟩, ⟨b,y⟩ and ⟨x,x⟩.
func CrossDots(weights, a, b, x, y []float64) [5]float64 {
	n := len(weights)
	a, b, x, y = a[:n], b[:n], x[:n], y[:n]
	var sums [5]Row
	done := vectorPart(n)
	if done > 0 {
		crossDotsAVX2(weights[:done], a, b, x, y, &sums)
	}
	var ax, bx, ay, by, xx float64
	for i := done; i < n; i++ {
		wx, wy := weights[i]*x[i], weights[i]*y[i]
		ax, bx, ay, by, xx = ax+a[i]*wx, bx+b[i]*wx, ay+a[i]*wy, by+b[i]*wy, xx+x[i]*wx
	}
	return [5]float64{ax + total(sums[0]), bx + total(sums[1]), ay + total(sums[2]), by + total(sums[3]), xx + total(sums[4])}
}

func total(v Row) float64 { return (v[0] + v[1]) + (v[2] + v[3]) + ((v[4] + v[5]) + (v[6] + v[7])) }

// SetScores sets row r of the tile, in each lane, to bonus[j] less the squared
// distance from that lane's point to target j, where j is index[r]. Points has
// a row per dimension, and targets one point after another. It returns each
// lane's largest score. Every index must be in range: the assembly does not check.
func (t Tile) SetScores(points Tile, targets, bonus []float64, index []int32) (top Row) {
	t = t.Rows(0, len(index))
	for l := range top {
		top[l] = math.Inf(-1)
	}
	if useAVX2 {
		setScoresAVX2(t, points, targets, bonus, index, &top)
		return top
	}
	for r, j := range index {
		row := (*Row)(t[r*Lanes:])
		for l := range row {
			row[l] = bonus[j]
		}
		for k, y := range targets[int(j)*points.Len():][:points.Len()] {
			for l, x := range (*Row)(points[k*Lanes:]) {
				row[l] -= (x - y) * (x - y)
			}
		}
		for l, x := range row {
			if x > top[l] {
				top[l] = x
			}
		}
	}
	return top
}

// KeepWithin moves to the front of the tile the rows that are within margin of
// top in some lane, and does the same to index, which it returns cut to those.
func (t Tile) KeepWithin(margin float64, top *Row, index []int32) []int32 {
	t = t.Rows(0, len(index))
	floor := *top
	for l := range floor {
		floor[l] -= margin
	}
	if useAVX2 {
		return index[:keepAVX2(t, &floor, index)]
	}
	kept := 0
	for r, j := range index {
		for l, x := range (*Row)(t[r*Lanes:]) {
			if x >= floor[l] {
				copy(t.Rows(kept, kept+1), t[r*Lanes:])
				index[kept] = j
				kept++
				break
			}
		}
	}
	return index[:kept]
}

// ExpSum sets the tile to exp(t − top), and returns each lane's sum.
func (t Tile) ExpSum(top *Row) (sums Row) {
	if useAVX2 {
		expSumAVX2(t, top, &sums)
		return sums
	}
	for i, x := range t {
		t[i] = exp(x - top[i%Lanes])
		sums[i%Lanes] += t[i]
	}
	return sums
}

// AddAcross adds the inner product of row r and scale to dst[index[r]].
// Every index must be in range: the assembly does not check.
func (t Tile) AddAcross(dst []float64, scale *Row, index []int32) {
	t = t.Rows(0, len(index))
	if useAVX2 {
		addAcrossAVX2(t, dst, scale, index)
		return
	}
	for r, j := range index {
		dst[j] += Dot(t.Rows(r, r+1), scale[:])
	}
}
