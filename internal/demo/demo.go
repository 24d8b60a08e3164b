// Package demo reproduces each kind of experiment in J. Bigot's survey
// "Statistical data analysis in the Wasserstein space", on generated data.
// It is a client of the public API, and knows nothing else of the server.
package demo

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// experiment is a dataset and the jobs that are run on it.
type experiment struct {
	title   string
	dataset string // its name on the server
	data    func() document
	trials  []trial
}

// trial is a job, and what to say of its result.
type trial struct {
	label    string
	jobType  string
	params   string // JSON, as a user would write it
	headline func(result) string
}

// Run runs every experiment on the server at baseURL, and prints each result as
// it arrives. Datasets and jobs that an earlier run left there are used again.
func Run(ctx context.Context, baseURL string, httpClient *http.Client, out io.Writer) error {
	api := client{baseURL, httpClient}
	stored, err := api.datasetIDs(ctx)
	if err != nil {
		return err
	}
	for i, e := range experiments {
		report, err := e.run(ctx, api, stored[e.dataset])
		if err != nil {
			return fmt.Errorf("%s: %w", e.title, err)
		}
		if _, err := fmt.Fprintf(out, "%d. %s\n%s\n", i+1, e.title, report); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(out, "Open %[1]s to see the figures, or %[1]s/docs for the API. Press Ctrl+C to stop.\n", baseURL)
	return err
}

// run uploads the data unless datasetID names it already, and reports on each trial.
func (e experiment) run(ctx context.Context, api client, datasetID string) (_ string, err error) {
	if datasetID == "" {
		if datasetID, err = api.upload(ctx, e.dataset, e.data()); err != nil {
			return "", err
		}
	}
	var report strings.Builder
	for _, t := range e.trials {
		job, found, err := api.solve(ctx, t.jobType, datasetID, t.params)
		if err != nil {
			return "", fmt.Errorf("%s: %w", t.label, err)
		}
		fmt.Fprintf(&report, "   %s: %s\n", t.label, t.headline(found))
		fmt.Fprintf(&report, "     page  %s/#/jobs/%s\n     JSON  %[1]s%[3]s\n", api.baseURL, job.ID, job.ResultURL)
	}
	return report.String(), nil
}
