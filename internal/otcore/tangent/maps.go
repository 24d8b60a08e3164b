package tangent

import (
	"context"
	"sync/atomic"

	"github.com/wasserstat/wasserstat/internal/otcore"
	"github.com/wasserstat/wasserstat/internal/otcore/parallel"
	"github.com/wasserstat/wasserstat/internal/otcore/simplex"
)

// Maps embeds clouds of two or more dimensions at their barycenter, of which
// start is an estimate. It first moves each atom of start to the mean of its
// images. That can only bring it closer to the clouds, and takes it off any
// lattice, where many plans would tie and the vectors would depend on the solver.
func Maps(ctx context.Context, start otcore.Cloud, clouds []otcore.Cloud, progress otcore.Progress) (*Embedding, error) {
	rough, err := At(start).EmbedClouds(ctx, clouds, nil, progress.Part(0, 0.6))
	if err != nil {
		return nil, err
	}
	return At(rough.Move(rough.Rows.Center())).EmbedClouds(ctx, clouds, rough.Plans, progress.Part(0.6, 1))
}

// EmbedClouds embeds clouds in the space. Warm is nil, or plans to the same
// clouds from the base's atoms at other places.
func (s Space) EmbedClouds(ctx context.Context, clouds []otcore.Cloud, warm []*simplex.Plan, progress otcore.Progress) (*Embedding, error) {
	n := len(clouds)
	e := &Embedding{Space: s, Rows: NewMatrix(n, s.Width()), Distances2: make([]float64, n), Clouds: clouds, Plans: make([]*simplex.Plan, n)}
	copy(e.Plans, warm)
	var done atomic.Int64
	return e, parallel.For(ctx, n, func(_, i int) error {
		plan, err := s.Pull(ctx, e.Rows.Row(i), s.Base, clouds[i], e.Plans[i])
		if err != nil {
			return err
		}
		e.Plans[i], e.Distances2[i] = plan, plan.Cost
		progress.Report(float64(done.Add(1)) / float64(n))
		return nil
	})
}

// Pull solves the transport from moved, which is the base's atoms at any places,
// to a cloud. It sets vector to the one that takes each atom to its mean destination.
func (s Space) Pull(ctx context.Context, vector []float64, moved, to otcore.Cloud, warm *simplex.Plan) (*simplex.Plan, error) {
	plan, err := simplex.Solve(ctx, moved, to, warm)
	if err != nil {
		return nil, err
	}
	s.Log(vector, plan.Targets(moved, to))
	return plan, nil
}
