package quantile

import (
	"math"
	"math/bits"
	"sync"
)

// Sorted returns the values, which are not NaN, in increasing order.
func Sorted(values []float64) []float64 {
	s := sorters.Get().(*sorter)
	defer sorters.Put(s)
	sorted := make([]float64, len(values))
	for i, key := range s.sortValues(values, nil) {
		sorted[i] = math.Float64frombits(key ^ (uint64(int64(^key)>>63) | 1<<63))
	}
	return sorted
}

// Order returns the indices that put the values in increasing order, ties in their own order.
func Order(values []float64) []int32 {
	s := sorters.Get().(*sorter)
	defer sorters.Put(s)
	order := make([]int32, len(values))
	for i := range order {
		order[i] = int32(i)
	}
	s.sortValues(values, order)
	return order
}

// sorter is a stable radix sort. It orders keys by their leading significant
// digits only, which tell nearly all of them apart, then sorts each run of
// ties the same way.
type sorter struct {
	keys, spareKeys []uint64
	spareOrder      []int32
}

var sorters = sync.Pool{New: func() any { return new(sorter) }}

const (
	digitBits = 11
	digits    = 3
	shortRun  = 48 // insertion sort is faster up to here
)

// sortValues returns keys that order as the values do, sorted. If order is not nil, it moves with them.
func (s *sorter) sortValues(values []float64, order []int32) []uint64 {
	if len(s.keys) < len(values) {
		s.keys, s.spareKeys = make([]uint64, len(values)), make([]uint64, len(values))
	}
	if len(s.spareOrder) < len(order) {
		s.spareOrder = make([]int32, len(order))
	}
	keys := s.keys[:len(values)]
	for i, x := range values {
		raw := math.Float64bits(x)
		keys[i] = raw ^ (uint64(int64(raw)>>63) | 1<<63)
	}
	s.sort(keys, order)
	return keys
}

func (s *sorter) sort(keys []uint64, order []int32) {
	if len(keys) <= shortRun {
		insertionSort(keys, order)
		return
	}
	var varying uint64
	for _, key := range keys {
		varying |= key ^ keys[0]
	}
	if varying == 0 {
		return
	}
	low := uint(max(bits.Len64(varying)-digits*digitBits, 0))
	s.sortDigits(keys, order, low)
	if varying&(1<<low-1) == 0 {
		return
	}
	for start := 0; start < len(keys); {
		end := start + 1
		for end < len(keys) && (keys[end]^keys[start])>>(low&63) == 0 {
			end++
		}
		if end-start > 1 {
			s.sort(keys[start:end], order[min(start, len(order)):min(end, len(order))])
		}
		start = end
	}
}

// sortDigits sorts by the digits from bit low upward, least significant first.
func (s *sorter) sortDigits(keys []uint64, order []int32, low uint) {
	const mask = 1<<digitBits - 1
	var places [digits][mask + 1]uint32
	for _, key := range keys {
		key >>= low & 63
		places[0][key&mask]++
		places[1][key>>digitBits&mask]++
		places[2][key>>(2*digitBits)&mask]++
	}
	from, to := keys, s.spareKeys[:len(keys)]
	fromOrder, toOrder := order, s.spareOrder[:len(order)]
	for digit := range places {
		next, shift := &places[digit], (low+uint(digit)*digitBits)&63
		var start uint32
		for value, count := range next {
			next[value], start = start, start+count
		}
		if len(order) > 0 {
			scatter(toOrder, fromOrder, from, *next, shift)
		}
		scatter(to, from, from, *next, shift)
		from, to, fromOrder, toOrder = to, from, toOrder, fromOrder
	}
	copy(keys, from)
	copy(order, fromOrder)
}

// scatter moves each value to the next place for its key's digit.
func scatter[T any](to, values []T, keys []uint64, places [1 << digitBits]uint32, shift uint) {
	values = values[:len(keys)]
	for i, key := range keys {
		digit := key >> (shift & 63) % uint64(len(places))
		place := places[digit]
		to[place], places[digit] = values[i], place+1
	}
}

func insertionSort(keys []uint64, order []int32) {
	for i := 1; i < len(keys); i++ {
		for j := i; j > 0 && keys[j-1] > keys[j]; j-- {
			keys[j-1], keys[j] = keys[j], keys[j-1]
			if j < len(order) {
				order[j-1], order[j] = order[j], order[j-1]
			}
		}
	}
}
