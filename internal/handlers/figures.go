package handlers

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/wasserstat/wasserstat/internal/analysis"
	"github.com/wasserstat/wasserstat/internal/figure"
	"github.com/wasserstat/wasserstat/internal/invalid"
	"github.com/wasserstat/wasserstat/internal/store"
)

// FigureList lists the figures of a job or a dataset.
type FigureList struct {
	Figures []FigureEntry `json:"figures"`
}

// FigureEntry describes one figure.
type FigureEntry struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Caption string `json:"caption,omitempty" doc:"How to read it."`
	SVG     string `json:"svg" doc:"The path of the figure as SVG."`
	PNG     string `json:"png" doc:"The path of the figure as PNG."`
}

// OwnerPath names the job or dataset that figures belong to.
type OwnerPath struct {
	ID string `path:"id"`
}

type figureRequest struct {
	OwnerPath
	File string `path:"file" doc:"The figure's name, followed by .svg or .png."`
}

// gallery serves the figures of one kind of resource.
type gallery struct {
	*handlers
	kind     string
	describe func(ctx context.Context, id string) ([]figure.Figure, error)
}

func (h *handlers) figureRoutes() {
	for _, g := range []gallery{{h, "dataset", h.datasetFigures}, {h, "job", h.jobFigures}} {
		op := func(path, id, summary string) huma.Operation {
			return huma.Operation{Method: http.MethodGet, Path: g.url("{id}") + path, OperationID: id, Summary: summary, Tags: []string{"Figures"}}
		}
		route(h, op("", "list-"+g.kind+"-figures", "List a "+g.kind+"'s figures"), g.list)
		draw := route(h, op("/{file}", "get-"+g.kind+"-figure", "Draw one of a "+g.kind+"'s figures"), g.draw)
		draw.Responses["200"].Content = map[string]*huma.MediaType{
			svgFile.mediaType: {Schema: textSchema()},
			pngFile.mediaType: {Schema: binarySchema()},
		}
	}
}

func (h *handlers) datasetFigures(ctx context.Context, id string) ([]figure.Figure, error) {
	data, err := find(ctx, DatasetPath{id}.resource(), h.Jobs.Dataset)
	if err != nil {
		return nil, err
	}
	return render(ctx, h, func() ([]figure.Figure, error) { return analysis.DatasetFigures(ctx, data) })
}

func (h *handlers) jobFigures(ctx context.Context, id string) ([]figure.Figure, error) {
	return withResult(ctx, h, JobPath{id}, func(stored store.Result, result analysis.Result) ([]figure.Figure, error) {
		if illustrated, ok := result.(analysis.Illustrated); ok {
			return illustrated.Figures(ctx, h.Jobs.Library, stored.DatasetID)
		}
		return nil, nil
	})
}

func (g gallery) url(id string) string { return "/v1/" + g.kind + "s/" + id + "/figures" }

func (g gallery) list(ctx context.Context, in *OwnerPath) (*reply[FigureList], error) {
	figures, err := g.describe(ctx, in.ID)
	entries := make([]FigureEntry, len(figures))
	for i, f := range figures {
		path := g.url(in.ID) + "/" + url.PathEscape(f.Name)
		entries[i] = FigureEntry{f.Name, f.Title, f.Caption, path + ".svg", path + ".png"}
	}
	return &reply[FigureList]{FigureList{entries}}, err
}

func (g gallery) draw(ctx context.Context, in *figureRequest) (*huma.StreamResponse, error) {
	figures, err := g.describe(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, f := range figures {
		names = append(names, f.Name)
		file, write := svgFile, f.WriteSVG
		if strings.HasSuffix(in.File, ".png") {
			file, write = pngFile, f.WritePNG
		}
		if in.File == f.Name+"."+file.extension {
			return render(ctx, g.handlers, func() (*huma.StreamResponse, error) {
				var picture bytes.Buffer
				err := write(&picture)
				return file.send(f.Name, picture.Bytes()), err
			})
		}
	}
	return nil, newProblem(http.StatusNotFound, "this %s has no figure %s; add .svg or .png to one of the names [%s]",
		g.kind, invalid.Quote(in.File), strings.Join(names, ", "))
}
