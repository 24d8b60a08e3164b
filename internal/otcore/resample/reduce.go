package resample

import (
	"context"
	"math/rand/v2"

	"github.com/wasserstat/wasserstat/internal/otcore"
)

// Reduce returns at most size of a cloud's points, or the cloud itself if it
// has no more. It is a systematic sample along the leaves of a k-d tree: as in
// a random sample, each point's expected mass is its own, but every region gets
// its share of the points, so the result lies much closer to the cloud.
func Reduce(ctx context.Context, cloud otcore.Cloud, size int, rng *rand.Rand) (otcore.Cloud, error) {
	if cloud.Len() <= size {
		return cloud, nil
	}
	order := make([]keyed, cloud.Len())
	for i := range order {
		order[i].index = i
	}
	rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	if err := arrange(ctx, cloud, order, size); err != nil {
		return otcore.Cloud{}, err
	}
	reduced := otcore.Cloud{Dim: cloud.Dim}
	var passed otcore.Sum
	offset, drawn := rng.Float64(), 0
	for _, point := range order {
		passed.Add(cloud.Weight(point.index))
		// A point heavier than 1/size is drawn several times, and listed once.
		if due := min(int(passed.Value()*float64(size)+offset), size); due > drawn {
			reduced.Coords = append(reduced.Coords, cloud.Point(point.index)...)
			reduced.Weights = append(reduced.Weights, float64(due-drawn))
			drawn = due
		}
	}
	if otcore.Normalize(reduced.Weights); reduced.Len() == drawn {
		reduced.Weights = nil
	}
	return reduced, nil
}

// keyed is a point with the coordinate that it is being ordered by.
type keyed struct {
	key   float64
	index int
}

// arrange orders points by the leaves of a k-d tree, which hold equally many.
func arrange(ctx context.Context, cloud otcore.Cloud, points []keyed, leaves int) error {
	if leaves < 2 {
		return ctx.Err()
	}
	axis := widestAxis(cloud, points)
	for i := range points {
		points[i].key = cloud.Coords[points[i].index*cloud.Dim+axis]
	}
	half := leaves / 2
	cut := len(points) * half / leaves
	if err := partition(ctx, points, cut); err != nil {
		return err
	}
	if err := arrange(ctx, cloud, points[:cut], half); err != nil {
		return err
	}
	return arrange(ctx, cloud, points[cut:], leaves-half)
}

// widestAxis returns the axis of greatest variance, judged from a few points.
func widestAxis(cloud otcore.Cloud, points []keyed) int {
	const probes = 64
	stride, origin := 1+len(points)/probes, cloud.Point(points[0].index)
	best, widest := 0, 0.0
	for k := range cloud.Dim {
		var n, sum, squares float64
		for i := 0; i < len(points); i += stride {
			x := cloud.Point(points[i].index)[k] - origin[k]
			n, sum, squares = n+1, sum+x, squares+x*x
		}
		if spread := squares - sum*sum/n; spread > widest {
			best, widest = k, spread
		}
	}
	return best
}

// partition moves the cut smallest keys to the front (Hoare's selection).
func partition(ctx context.Context, points []keyed, cut int) error {
	for lo, hi := 0, len(points)-1; lo < hi && ctx.Err() == nil; {
		pivot, i, j := points[cut].key, lo, hi
		for i <= j {
			for points[i].key < pivot {
				i++
			}
			for points[j].key > pivot {
				j--
			}
			if i <= j {
				points[i], points[j] = points[j], points[i]
				i, j = i+1, j-1
			}
		}
		if j < cut {
			lo = i
		}
		if cut < i {
			hi = j
		}
	}
	return ctx.Err()
}
