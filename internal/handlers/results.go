package handlers

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/format"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/store"
	"github.com/wasserstat/wasserstat/internal/table"
)

// TableList says what a result offers beside its JSON.
type TableList struct {
	Tables []TableEntry `json:"tables" doc:"The tables for format=csv, the main one first."`
	Arrays []ArrayEntry `json:"arrays" doc:"The arrays in format=npz."`
}

// TableEntry describes one table.
type TableEntry struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int      `json:"rows"`
	URL     string   `json:"url" doc:"The path of its CSV file."`
}

// ArrayEntry describes one array.
type ArrayEntry struct {
	Name  string `json:"name"`
	Shape []int  `json:"shape"`
}

func (h *handlers) resultRoutes() {
	const tag = "Results"
	result := route(h, jobOperation(tag, http.MethodGet, "/{id}/result", "get-result", "Download a job's result"), h.getResult)
	result.Responses["200"].Content = map[string]*huma.MediaType{
		jsonFile.mediaType: {Schema: resultSchema(h)},
		csvFile.mediaType:  {Schema: textSchema()},
		npzFile.mediaType:  {Schema: binarySchema()},
	}
	route(h, jobOperation(tag, http.MethodGet, "/{id}/tables", "list-tables", "List a result's tables and arrays"), h.listTables)
}

// storedResult returns a job's result, or says why it has none.
func (h *handlers) storedResult(ctx context.Context, path JobPath) (store.Result, error) {
	return find(ctx, path.resource(), func(ctx context.Context, id string) (store.Result, error) {
		result, err := h.Store.Result(ctx, id)
		if !errors.Is(err, store.ErrNotFound) {
			return result, err
		}
		job, err := h.Store.Job(ctx, id)
		switch {
		case err != nil:
		case job.Status == store.Succeeded: // just now
			return h.Store.Result(ctx, id)
		case job.Status == store.Failed:
			err = newProblem(http.StatusConflict, "the job has no result, because it failed: %s", job.Error)
		case job.Status == store.Canceled:
			err = newProblem(http.StatusConflict, "the job has no result, because it was canceled; submit it again")
		default:
			err = newProblem(http.StatusConflict, "the job is still %s; wait for it with GET %s?wait=60s", job.Status, jobURL(id))
		}
		return result, err
	})
}

// render bounds how many requests decode or draw at once. The bytes are sent
// afterwards, so that a slow client holds no place.
func render[T any](ctx context.Context, h *handlers, work func() (T, error)) (none T, err error) {
	if err := h.rendering.Acquire(ctx, 1); err != nil {
		return none, err
	}
	defer h.rendering.Release(1)
	return work()
}

// withResult renders something from a job's decoded result.
func withResult[T any](ctx context.Context, h *handlers, path JobPath, use func(store.Result, analysis.Result) (T, error)) (T, error) {
	return render(ctx, h, func() (none T, err error) {
		stored, err := h.storedResult(ctx, path)
		if err != nil {
			return none, err
		}
		result, err := h.Jobs.Open(stored)
		if err != nil {
			return none, err
		}
		return use(stored, result)
	})
}

type resultRequest struct {
	JobPath
	Format string `query:"format" enum:"json,csv,npz" default:"json"`
	Table  string `query:"table" doc:"With format=csv, the table to send. Default: the main one."`
}

func (h *handlers) getResult(ctx context.Context, in *resultRequest) (*huma.StreamResponse, error) {
	if in.Table != "" && in.Format != "csv" {
		return nil, invalid.Field("table", "applies only to CSV; add format=csv")
	}
	if in.Format == "json" {
		stored, err := h.storedResult(ctx, in.JobPath)
		return jsonFile.send(stored.Type+"-"+in.ID, stored.Content), err
	}
	return withResult(ctx, h, in.JobPath, func(stored store.Result, result analysis.Result) (*huma.StreamResponse, error) {
		name := stored.Type + "-" + in.ID
		if in.Format == "npz" {
			arrays := result.Arrays()
			return npzFile.stream(name, func(w io.Writer) error { return format.WriteNPZ(w, arrays) }), nil
		}
		chosen, err := chooseTable(result.Tables(), in.Table)
		return csvFile.stream(name+"-"+chosen.Name, func(w io.Writer) error { return format.WriteCSV(w, chosen) }), err
	})
}

func chooseTable(tables []table.Table, name string) (table.Table, error) {
	if len(tables) == 0 {
		return table.Table{}, invalid.Field("format", "this result has no tables; fetch it as JSON")
	}
	var names []string
	for _, t := range tables {
		if name == "" || name == t.Name {
			return t, nil
		}
		names = append(names, t.Name)
	}
	return table.Table{}, invalid.Field("table", "this result has no table %s; use one of %s", invalid.Quote(name), strings.Join(names, ", "))
}

func (h *handlers) listTables(ctx context.Context, in *JobPath) (*reply[TableList], error) {
	return withResult(ctx, h, *in, func(_ store.Result, result analysis.Result) (*reply[TableList], error) {
		list := TableList{Tables: []TableEntry{}, Arrays: []ArrayEntry{}}
		for _, t := range result.Tables() {
			entry := TableEntry{Name: t.Name, URL: jobURL(in.ID) + "/result?format=csv&table=" + url.QueryEscape(t.Name)}
			for _, column := range t.Columns {
				entry.Columns, entry.Rows = append(entry.Columns, column.Name), column.Len()
			}
			list.Tables = append(list.Tables, entry)
		}
		for _, array := range result.Arrays() {
			list.Arrays = append(list.Arrays, ArrayEntry{array.Name, append([]int{}, array.Shape...)})
		}
		return &reply[TableList]{list}, nil
	})
}
