package resample

import (
	"context"
	"math/rand/v2"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/kd"
)

// Reduce returns at most size of a cloud's points, or the cloud itself if it
// has no more. It is a systematic sample along the leaves of a k-d tree: as in
// a random sample, each point's expected mass is its own, but every region gets
// its share of the points, so the result lies much closer to the cloud.
func Reduce(ctx context.Context, cloud otcore.Cloud, size int, rng *rand.Rand) (otcore.Cloud, error) {
	if cloud.Len() <= size {
		return cloud, nil
	}
	order := kd.Indices(cloud.Len())
	rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	kd.Sort(ctx, cloud, order, cloud.Len()/size)
	if err := ctx.Err(); err != nil {
		return otcore.Cloud{}, err
	}
	reduced := otcore.Cloud{Dim: cloud.Dim}
	var passed otcore.Sum
	offset, drawn := rng.Float64(), 0
	for _, point := range order {
		passed.Add(cloud.Weight(int(point)))
		// A point heavier than 1/size is drawn several times, and listed once.
		if due := min(int(passed.Value()*float64(size)+offset), size); due > drawn {
			reduced.Coords = append(reduced.Coords, cloud.Point(int(point))...)
			reduced.Weights = append(reduced.Weights, float64(due-drawn))
			drawn = due
		}
	}
	if otcore.Normalize(reduced.Weights); reduced.Len() == drawn {
		reduced.Weights = nil
	}
	return reduced, nil
}
