package handlers

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/store"
)

// Paging picks one page of a list, which runs from newest to oldest.
type Paging struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"The most items to return."`
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
}

// Continuation leads to the rest of a list.
type Continuation struct {
	NextCursor string `json:"next_cursor,omitempty" doc:"Pass it as cursor for the next page. Absent on the last page."`
}

// listPage returns one page of records. Position says where a record stands in the list.
func listPage[R any](p Paging, list func(store.Page) ([]R, error), position func(R) (time.Time, string)) ([]R, Continuation, error) {
	page := store.Page{Limit: p.Limit + 1} // the extra one shows whether there are more
	if p.Cursor != "" {
		stamp, id, _ := strings.Cut(p.Cursor, "_")
		micros, err := strconv.ParseInt(stamp, 36, 64)
		if err != nil || uuid.Validate(id) != nil {
			return nil, Continuation{}, invalid.Field("cursor", "is not one that this server gave; pass the next_cursor of the page before")
		}
		page.After, page.AfterID = time.UnixMicro(micros), id
	}
	records, err := list(page)
	if err != nil || len(records) <= p.Limit {
		return records, Continuation{}, err
	}
	created, id := position(records[p.Limit-1])
	return records[:p.Limit], Continuation{fmt.Sprintf("%s_%s", strconv.FormatInt(created.UnixMicro(), 36), id)}, nil
}
