package simd

import "math"

// Lanes is the width of a Tile.
const Lanes = 8

// Row holds one value of each lane.
type Row = [Lanes]float64

// Tile holds Lanes independent sequences side by side, one row after another,
// so that a kernel takes a step along all of them at once.
type Tile []float64

// Rows returns rows lo to hi of the tile.
func (t Tile) Rows(lo, hi int) Tile { return t[lo*Lanes : hi*Lanes] }

// Len returns the number of rows.
func (t Tile) Len() int { return len(t) / Lanes }

// Load fills the tile from src, where lane l of row j is at j*rowStride +
// l*laneStride. Src has only the given number of lanes; the rest repeat its last.
func (t Tile) Load(src []float64, rowStride, laneStride, lanes int) {
	done := 0
	if useAVX2 && lanes == Lanes {
		_ = src[(t.Len()-1)*rowStride+(Lanes-1)*laneStride]
		if laneStride == 1 {
			copyRowsAVX2(t, Lanes, src, rowStride, t.Len())
			return
		}
		if done = t.Len() &^ 3; rowStride == 1 {
			interleaveAVX2(t.Rows(0, done), src, laneStride)
		} else {
			done = 0
		}
	}
	for j := done; j < t.Len(); j++ {
		row := (*Row)(t[j*Lanes:])
		for l := range row {
			row[l] = src[j*rowStride+min(l, lanes-1)*laneStride]
		}
	}
}

// Store is the reverse of Load.
func (t Tile) Store(dst []float64, rowStride, laneStride, lanes int) {
	done := 0
	if useAVX2 && lanes == Lanes {
		_ = dst[(t.Len()-1)*rowStride+(Lanes-1)*laneStride]
		if laneStride == 1 {
			copyRowsAVX2(dst, rowStride, t, Lanes, t.Len())
			return
		}
		if done = t.Len() &^ 3; rowStride == 1 {
			deinterleaveAVX2(t.Rows(0, done), dst, laneStride)
		} else {
			done = 0
		}
	}
	for j := done; j < t.Len(); j++ {
		for l, x := range t[j*Lanes:][:lanes] {
			dst[j*rowStride+l*laneStride] = x
		}
	}
}

// Product sets the tile to a matrix, whose rows lie stride apart, times src.
func (t Tile) Product(matrix []float64, stride int, src Tile) {
	mulStrip(t, Lanes, matrix, stride, src, Lanes, t.Len(), src.Len())
}

// Parabola lowers row j of a tile by (Nodes[j] − Center)². The tiles that its
// methods take have a row for each node.
type Parabola struct {
	Nodes  []float64
	Center float64
}

func (p Parabola) drop(j int) float64 { return (p.Nodes[j] - p.Center) * (p.Nodes[j] - p.Center) }

// Max returns the largest lowered value of each lane.
func (p Parabola) Max(t Tile) (top Row) {
	t = t.Rows(0, len(p.Nodes))
	for l := range top {
		top[l] = math.Inf(-1)
	}
	if useAVX2 {
		parabolaMaxAVX2(t, p.Nodes, p.Center, &top)
		return top
	}
	for j := range p.Nodes {
		drop := p.drop(j)
		for l, x := range (*Row)(t[j*Lanes:]) {
			if x-drop > top[l] {
				top[l] = x - drop
			}
		}
	}
	return top
}

// Above returns the least range of rows outside which no lowered value is
// above its lane's floor. If none is, lo equals hi.
func (p Parabola) Above(t Tile, floor *Row) (lo, hi int) {
	t = t.Rows(0, len(p.Nodes))
	if useAVX2 {
		return parabolaAboveAVX2(t, p.Nodes, p.Center, floor)
	}
	above := func(j int) bool {
		for l, x := range (*Row)(t[j*Lanes:]) {
			if x-p.drop(j) > floor[l] {
				return true
			}
		}
		return false
	}
	for hi = len(p.Nodes); lo < hi && !above(lo); {
		lo++
	}
	for lo < hi && !above(hi-1) {
		hi--
	}
	return lo, hi
}

// Exp sets dst to exp(lowered src − top), where top is at least the lanes' Max.
func (p Parabola) Exp(dst, src Tile, top *Row) {
	dst, src = dst.Rows(0, len(p.Nodes)), src.Rows(0, len(p.Nodes))
	if useAVX2 {
		parabolaExpAVX2(dst, src, p.Nodes, p.Center, top)
		return
	}
	for i, x := range src {
		dst[i] = exp(x - p.drop(i/Lanes) - top[i%Lanes])
	}
}

// Log sets dst to the lowered log(src) + shift.
func (p Parabola) Log(dst, src Tile, shift *Row) {
	dst, src = dst.Rows(0, len(p.Nodes)), src.Rows(0, len(p.Nodes))
	if useAVX2 {
		parabolaLogAVX2(dst, src, p.Nodes, p.Center, shift)
		return
	}
	for i, x := range src {
		dst[i] = log(x) - p.drop(i/Lanes) + shift[i%Lanes]
	}
}

// LogAdd sets the tile to log(exp(t) + exp(other)), for finite values.
func (t Tile) LogAdd(other Tile) {
	other = other[:len(t)]
	if useAVX2 {
		logAddAVX2(t, other)
		return
	}
	for i, x := range other {
		t[i] = max(t[i], x) + math.Log1p(exp(-math.Abs(t[i]-x)))
	}
}
