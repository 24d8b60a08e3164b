package otcore

import (
	"encoding/binary"
	"math/rand/v2"
)

// Rand returns the generator for one stream of a seed. Giving each task its
// own stream makes results independent of the order in which tasks run.
func Rand(seed int64, stream int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], uint64(seed))
	binary.LittleEndian.PutUint64(key[8:], uint64(stream))
	return rand.New(rand.NewChaCha8(key))
}
