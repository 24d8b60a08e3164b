package tabular

import (
	"math"
	"slices"
	"sync"

	"github.com/wasserstat/wasserstat/internal/invalid"
)

// longRows gathers one chunk of a long table.
type longRows struct {
	*longTable
	*points
	pool    interner
	ids     []string  // of each run
	ends    []int32   // of each run
	firsts  []float64 // the extras in the first row of each run
	changes []bool
	count   int32
	dropped int
}

// scratch lets a chunk's values grow in used memory, to be copied once at their final size.
var scratch = sync.Pool{New: func() any { return new(points) }}

func (l *longTable) newRows() collector {
	return &longRows{longTable: l, points: scratch.Get().(*points), pool: interner{}, changes: make([]bool, len(l.extras))}
}

func (c *longRows) add(r row) error {
	if c.id != noColumn && r.at(c.id).empty() {
		if !c.missing.has(cell{}) {
			return invalid.Errorf("%s is empty; give every row an id, or add missing=blank to drop such rows", c.place(r, c.id))
		}
		c.dropped++
		return nil
	}
	c.follow(r)
	start := len(c.coords)
	complete, err := c.addNumbers(r)
	if err != nil {
		return err
	}
	if !complete {
		c.coords = c.coords[:start]
		c.dropped++
		return nil
	}
	for _, k := range c.texts {
		c.words = append(c.words, c.pool.text(r.at(k)))
	}
	c.count++
	c.ends[len(c.ends)-1] = c.count
	return c.checkMargins(r, c.margins)
}

// follow starts a run where the id changes, and notes the extra columns that change within one.
func (c *longRows) follow(r row) {
	var id cell
	if c.id != noColumn {
		if id = r.cells[c.id]; id.text == nil {
			id.text = []byte(id.String())
		}
	}
	if len(c.ids) == 0 || string(id.text) != c.ids[len(c.ids)-1] {
		c.ids, c.ends = append(c.ids, c.pool.text(id)), append(c.ends, c.count)
		for _, k := range c.extras {
			c.firsts = append(c.firsts, c.extra(r.at(k)))
		}
		return
	}
	firsts := c.firsts[len(c.firsts)-len(c.extras):]
	for j, k := range c.extras {
		c.changes[j] = c.changes[j] || c.extra(r.at(k)) != firsts[j]
	}
}

// extra returns a cell's number, or infinity, which no cell is read as.
func (c *longRows) extra(content cell) float64 {
	if x, ok := c.numbers.value(content); ok {
		return x
	}
	return math.Inf(1)
}

// addNumbers appends a row's coordinates and then, if none is missing, its weight.
func (c *longRows) addNumbers(r row) (complete bool, err error) {
	complete = !c.classes || !c.missing.has(r.at(c.texts[0]))
	for _, k := range c.coordinates {
		if k < len(r.cells) && r.cells[k].number && c.missing.numbers == nil {
			c.coords = append(c.coords, r.cells[k].value)
			continue
		}
		x, present, err := c.number(r, k)
		if err != nil {
			return false, err
		}
		c.coords, complete = append(c.coords, x), complete && present
	}
	if c.weight == noColumn {
		return complete, nil
	}
	mass, present, err := c.mass(r, c.weight)
	if complete = complete && present; complete {
		c.weights = append(c.weights, mass)
	}
	return complete, err
}

func (c *longRows) finish() error {
	kept := &points{slices.Clone(c.coords), slices.Clone(c.weights), slices.Clone(c.words)}
	*c.points = points{c.coords[:0], c.weights[:0], c.words[:0]}
	scratch.Put(c.points)
	start, width := int32(0), len(c.extras)
	for i, id := range c.ids {
		firsts := c.firsts[i*width : (i+1)*width]
		g := c.byID[id]
		if g == nil {
			g = &group{id: id, extras: slices.Clone(firsts)}
			c.byID[id], c.groups = g, append(c.groups, g)
		}
		for j, x := range firsts {
			c.varies[j] = c.varies[j] || c.changes[j] || x != g.extras[j]
		}
		g.runs, g.points = append(g.runs, run{kept, start, c.ends[i]}), g.points+int(c.ends[i]-start)
		start = c.ends[i]
	}
	c.account.DroppedRows += c.dropped
	if err := c.Budget.Measures(len(c.groups)); err != nil {
		return err
	}
	return c.Budget.Hold(8*(len(kept.coords)+len(kept.weights)) + 16*(len(kept.words)+len(c.ids)) + c.pool.bytes())
}
