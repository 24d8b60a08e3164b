package analysis

import (
	"strings"

	"github.com/wasserstat/wasserstat/internal/invalid"
)

// All returns every job type.
func All() []Definition {
	return []Definition{
		barycenterJob,
		gpcaJob,
		distancesJob,
		geodesicJob,
		projectJob,
		prepareJob,
		alignJob,
		compareJob,
		regressJob,
		clusterJob,
	}
}

// Find returns the job type with the given name.
func Find(name string) (Definition, error) {
	var names []string
	for _, d := range All() {
		if d.Name() == name {
			return d, nil
		}
		names = append(names, d.Name())
	}
	return nil, invalid.Field("type", "%q is not a job type; use one of %s", name, strings.Join(names, ", "))
}
