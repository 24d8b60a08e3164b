package barycenter

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/quantile"
	"github.com/wasserstat/wasserstat/internal/otcore/simd"
)

const (
	kernelReach    = 5 // standard deviations, beyond which the Gaussian kernel is cut
	binsPerSigma   = 8 // of a density estimate on the line
	kernelHalfBins = kernelReach * binsPerSigma
)

// LineBandwidth returns Silverman's rule of thumb for a sample of size p on the
// line: 0.9·min(sd, IQR/1.34)·p^(−1/5), ignoring an IQR of 0.
func LineBandwidth(f quantile.Func, p float64) float64 {
	at := func(u float64) float64 {
		return f.On(sort.Search(f.Len(), func(j int) bool { return f.End(j) >= u }), u)
	}
	spread := math.Sqrt(f.Variance())
	if iqr := at(0.75) - at(0.25); iqr > 0 {
		spread = min(spread, iqr/1.34)
	}
	return 0.9 * spread * math.Pow(p, -0.2)
}

// CloudBandwidth returns Silverman's normal reference rule on each of d axes,
// for a sample of size p: sd·(4/((d+2)p))^(1/(d+4)).
func CloudBandwidth(cloud otcore.Cloud, p float64) []float64 {
	mean, bandwidth := cloud.Mean(), make([]float64, cloud.Dim)
	for i := range cloud.Len() {
		for k, x := range cloud.Point(i) {
			bandwidth[k] += cloud.Weight(i) * (x - mean[k]) * (x - mean[k])
		}
	}
	d := float64(cloud.Dim)
	for k, variance := range bandwidth {
		bandwidth[k] = math.Sqrt(variance) * math.Pow(4/((d+2)*p), 1/(d+4))
	}
	return bandwidth
}

// SmoothLinePieces bounds the pieces of SmoothLine's result.
func SmoothLinePieces(atoms quantile.Func, bandwidth float64) int64 {
	if bandwidth == 0 {
		return int64(atoms.Len())
	}
	const perAtom = 2*kernelHalfBins + 3
	lo, hi := atoms.Range()
	return int64(min((hi-lo)/bandwidth*binsPerSigma+perAtom, perAtom*float64(atoms.Len())))
}

// SmoothLine returns the Gaussian kernel density estimate of a function of
// atoms. It lays bins only near the atoms, so far outliers cost no accuracy.
func SmoothLine(ctx context.Context, atoms quantile.Func, bandwidth float64) (quantile.Func, error) {
	width := bandwidth / binsPerSigma
	if width == 0 {
		return atoms, nil
	}
	kernel := make([]float64, 2*kernelHalfBins+1)
	for j := range kernel {
		// Sharing atoms between nodes and spreading over bins add a variance of width²/4.
		x := float64(j - kernelHalfBins)
		kernel[j] = math.Exp(-x * x / (2 * (binsPerSigma*binsPerSigma - 0.25)))
	}
	otcore.Normalize(kernel)
	var edges, masses []float64
	for next := 0; next < atoms.Len(); {
		if err := ctx.Err(); err != nil {
			return atoms, err
		}
		origin := atoms.Lo[next]
		var nodes []float64
		nodes, next = shareRun(atoms, next, width)
		// The last bin stays empty, and stands for the gap before the next run.
		bins := make([]float64, len(nodes)+len(kernel))
		for j, mass := range nodes {
			simd.Axpy(mass, kernel, bins[j:j+len(kernel)])
		}
		for j := range bins {
			edges = append(edges, origin+(float64(j-kernelHalfBins)-0.5)*width)
		}
		masses = append(masses, bins...)
	}
	return quantile.FromBins(edges, masses[:len(masses)-1]), nil
}

// shareRun takes atoms from first on while their kernels overlap, and shares
// each between the two nearest of equally spaced nodes that start at the first.
func shareRun(atoms quantile.Func, first int, width float64) (nodes []float64, next int) {
	for next = first; next < atoms.Len(); next++ {
		at := (atoms.Lo[next] - atoms.Lo[first]) / width
		if at > float64(len(nodes)+2*kernelHalfBins) {
			break
		}
		j, mass := int(at), atoms.End(next)-atoms.Start(next)
		nodes = append(nodes, make([]float64, j+2-len(nodes))...)
		nodes[j] += mass * (float64(j+1) - at)
		nodes[j+1] += mass * (at - float64(j))
	}
	return nodes, next
}

// SmoothGrid spreads each node's mass over the bins by a Gaussian kernel with
// one bandwidth per axis, scaled up where it is cut by the grid's edge.
func SmoothGrid(ctx context.Context, grid otcore.Grid, masses, bandwidth []float64) ([]float64, error) {
	inner := len(masses)
	for k, nodes := range grid.Axes {
		inner /= len(nodes)
		if bandwidth[k] == 0 {
			continue
		}
		edges, smooth := otcore.Edges(nodes), make([]float64, len(masses))
		var shares []float64
		for from, x := range nodes {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			var first int
			first, shares = binShares(shares[:0], edges, from, x, bandwidth[k])
			for line := 0; line < len(masses); line += len(nodes) * inner {
				spread(smooth[line+first*inner:], masses[line+from*inner:][:inner], shares)
			}
		}
		masses = smooth
	}
	return masses, nil
}

// binShares appends the shares of a kernel at x, in bin own, that fall in the bins from first on.
func binShares(shares, edges []float64, own int, x, bandwidth float64) (first int, _ []float64) {
	first, _ = slices.BinarySearch(edges[1:own+1], x-kernelReach*bandwidth)
	below := math.Erf((edges[first] - x) / bandwidth / math.Sqrt2)
	for j := first + 1; j < len(edges) && edges[j-1] <= x+kernelReach*bandwidth; j++ {
		upTo := math.Erf((edges[j] - x) / bandwidth / math.Sqrt2)
		shares, below = append(shares, upTo-below), upTo
	}
	otcore.Normalize(shares)
	return first, shares
}

// spread adds the outer product of shares and source to dst.
func spread(dst, source, shares []float64) {
	if len(source) == 1 {
		simd.Axpy(source[0], shares, dst[:len(shares)])
		return
	}
	for j, share := range shares {
		simd.Axpy(share, source, dst[j*len(source):][:len(source)])
	}
}
