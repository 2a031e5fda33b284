package main

import (
	"context"
	"embed"
	"io/fs"
	"path"
	"strings"

	"wxadvisor/internal/research"
)

// demoCompany is invented, as its name says, and so is everything in its reports.
const demoCompany = "虚构茶业"

//go:embed demo_filings/*.txt
var demoFilings embed.FS

// stockDemoLibrary ingests the invented company's reports and publishes its fact sheet.
func (a *app) stockDemoLibrary(ctx context.Context) error {
	names, err := fs.Glob(demoFilings, "demo_filings/*.txt")
	if err != nil {
		return err
	}
	for _, name := range names {
		text, err := demoFilings.ReadFile(name)
		if err != nil {
			return err
		}
		if err := a.library.IngestText(ctx, demoCompany+"_"+strings.TrimSuffix(path.Base(name), ".txt"), string(text)); err != nil {
			return err
		}
	}
	brief, err := a.briefs.Write(ctx, research.Request{Company: demoCompany, Mode: research.FactSheet})
	if err != nil {
		return err
	}
	_, err = a.briefs.Publish(ctx, brief.ID)
	return err
}
