package format

import (
	"encoding/json"
	"math"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/wasserstat/wasserstat/internal/dataset"
	"github.com/wasserstat/wasserstat/internal/realdata"
)

func realFile(t testing.TB, name string) upload {
	content, err := os.ReadFile(realdata.Path(t, name))
	must(t, err)
	return upload{path.Base(name), string(content)}
}

func TestRealFCSFilesMatchIndependentReaders(t *testing.T) {
	checked := 0
	for _, folder := range []string{"fcs", "fcs_dose_series"} {
		var expected struct {
			Files map[string]struct {
				Events     int
				Channels   []string
				MeanScaled []float64 `json:"mean_scaled"`
			}
		}
		must(t, json.Unmarshal([]byte(realFile(t, folder+"/expected.json").content), &expected))
		for name, want := range expected.Files {
			data, _ := decode(t, Options{}, realFile(t, folder+"/"+name))
			if checked++; data.Points(0) != want.Events || data.Dim() != len(want.MeanScaled) {
				t.Fatalf("%s: %d events of %d channels", name, data.Points(0), data.Dim())
			}
			for k, mean := range data.Cloud(0).Mean() {
				if math.Abs(mean-want.MeanScaled[k]) > 1e-6*math.Abs(want.MeanScaled[k]) {
					t.Errorf("%s, %s: mean %v, want %v", name, want.Channels[k], mean, want.MeanScaled[k])
				}
			}
		}
	}
	if checked != 22 {
		t.Errorf("checked %d files", checked)
	}
}

func TestRealFilesUploadAndJoin(t *testing.T) {
	counts := Options{Kind: dataset.Histograms, ID: "preusuel", Columns: []string{"annais"}, Weight: "nombre", Missing: []string{"XXXX"}}
	for _, c := range []struct {
		name, labels  string
		options       Options
		measures, dim int
	}{
		{"insee_names/names_1900_2013_wide.csv", "insee_names/names_meta.csv", Options{}, 1060, 1},
		{"insee_names/nat2020_slice.csv", "", counts, 108, 1},
		{"age_pyramids/population_2020_wide.csv", "age_pyramids/countries_meta.csv", Options{}, 201, 1},
		{"age_at_death/female_2015_2020_wide.csv", "age_pyramids/countries_meta.csv", Options{}, 201, 1},
		{"itn/itn_cells.csv", "itn/itn_samples.csv", Options{}, 15, 7},
		{"itn/itn_tcells_fsc_ssc.csv", "itn/itn_samples.csv", Options{}, 15, 2},
		{"hipc/hipc_cells.csv", "", Options{}, 2, 7},
		{"weather/daily_by_city_month.csv", "", Options{}, 96, 4},
		{"mnist/digit2.npy", "", asHistograms, 1000, 2},
		{"shapes/duck.png", "", Options{}, 1, 2},
		{"fcs_dose_series/sample006.fcs", "fcs_dose_series/doses.csv", Options{}, 1, 8},
	} {
		files := []upload{realFile(t, c.name)}
		if c.labels != "" {
			files = append(files, upload{"labels.csv", realFile(t, c.labels).content})
		}
		data, _ := decode(t, c.options, files...)
		if data.Len() != c.measures || data.Dim() != c.dim || c.labels != "" && slices.Contains(data.Labels[0].Values, "") {
			t.Errorf("%s: %d measures in %d dimensions", c.name, data.Len(), data.Dim())
		}
	}
	cells, _ := decode(t, Options{}, realFile(t, "itn/itn_cells.csv"))
	if ssc := cells.Summary().Ranges[1]; ssc.Max != 1023 || math.Round(100*ssc.ShareAtMax) != 18 {
		t.Errorf("SSC: %+v", ssc)
	}
}
