package format

import (
	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/format/budget"
	"github.com/wasserstat/wasserstat/internal/invalid"
)

// maxLabels bounds the labels of one dataset.
const maxLabels = 1000

// labelSet gathers labels that each measure may or may not have.
type labelSet struct {
	budget   *budget.Budget
	measures int
	index    map[string]int
	labels   []dataset.Label
}

func newLabelSet(b *budget.Budget, measures int) *labelSet {
	return &labelSet{budget: b, measures: measures, index: map[string]int{}}
}

func (s *labelSet) set(name string, measure int, value string) error {
	k, ok := s.index[name]
	if !ok {
		k = len(s.labels)
		label, err := newLabel(s.budget, name, s.measures, k)
		if err != nil {
			return err
		}
		s.index[name], s.labels = k, append(s.labels, label)
	}
	s.labels[k].Values[measure] = value
	return nil
}

// newLabel returns an empty label, if there is room for it beside the others.
func newLabel(b *budget.Budget, name string, measures, others int) (dataset.Label, error) {
	if others >= maxLabels {
		return dataset.Label{}, invalid.TooLarge("there are more than %d labels, the limit for one dataset; remove some", maxLabels)
	}
	if err := b.Hold(measures, 16); err != nil {
		return dataset.Label{}, err
	}
	return dataset.Label{Name: name, Values: make([]string, measures)}, nil
}
