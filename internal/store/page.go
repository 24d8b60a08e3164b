package store

import (
	"math"
	"time"
)

// Page picks part of a list that runs from newest to oldest.
type Page struct {
	Limit int
	// After and AfterID are those of the last record of the page before, if any.
	After   time.Time
	AfterID string
}

// pageSQL ends a query whose first three arguments are a page's.
const pageSQL = ` AND (created_at, id) < ($1, $2) ORDER BY created_at DESC, id DESC LIMIT $3`

func (p Page) args() []any {
	after := int64(math.MaxInt64)
	if !p.After.IsZero() {
		after = p.After.UnixMicro()
	}
	return []any{after, p.AfterID, p.Limit}
}
