package simplex

import (
	"github.com/wasserstat/wasserstat/internal/otcore"
)

// level is a cloud at one resolution. Sites 2k and 2k+1 merge into site k of the next coarser level.
type level struct {
	otcore.Cloud
	mass []int64
}

// pyramid is a cloud at every resolution, the finest first.
type pyramid struct {
	levels []level
	units  []int64 // of each of the cloud's own points
	coords []float64
	mass   []int64
}

// load sets the finest level.
func (p *pyramid) load(c otcore.Cloud, l layout, total int64) {
	const maxLevels = 32
	n := len(l.first)
	p.units = apportion(p.units, c, total)
	p.coords, p.mass = resize(p.coords, (2*n+maxLevels)*c.Dim)[:0], resize(p.mass, 2*n+maxLevels)[:0]
	p.levels = p.levels[:0]
	finest := p.add(n, c.Dim)
	for site, i := range l.first {
		copy(finest.Point(site), c.Point(int(i)))
		for finest.mass[site] = 0; i != none; i = l.next[i] {
			finest.mass[site] += p.units[i]
		}
	}
}

func (p *pyramid) add(n, dim int) level {
	used := len(p.mass)
	p.coords, p.mass = p.coords[:(used+n)*dim], p.mass[:used+n]
	p.levels = append(p.levels, level{otcore.Cloud{Dim: dim, Coords: p.coords[used*dim:]}, p.mass[used:]})
	return p.levels[len(p.levels)-1]
}

// coarsen adds levels, down to a single site.
func (p *pyramid) coarsen() {
	for fine := p.levels[0]; len(fine.mass) > 1; {
		coarse := p.add((len(fine.mass)+1)/2, fine.Dim)
		for k := range coarse.mass {
			centre := coarse.Point(k)
			copy(centre, fine.Point(2*k))
			coarse.mass[k] = fine.mass[2*k]
			if 2*k+1 < len(fine.mass) {
				coarse.mass[k] += fine.mass[2*k+1]
				between(centre, centre, fine.Point(2*k+1), float64(fine.mass[2*k+1])/float64(coarse.mass[k]))
			}
		}
		fine = coarse
	}
}
