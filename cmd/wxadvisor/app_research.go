package main

import (
	"context"

	"wxadvisor/internal/llm"
	"wxadvisor/internal/research"
	"wxadvisor/mcp"
)

func (a *app) wireResearch(ctx context.Context) error {
	tools, err := mcp.NewResearchClient(ctx, a.tools)
	if err != nil {
		return err
	}
	a.closers = append(a.closers, tools.Close)
	var model *llm.Client
	if a.config.LLM.BaseURL != "" && a.config.LLM.Model != "" {
		if model, err = a.chatModel(); err != nil {
			return err
		}
	}
	a.briefs, err = research.New(research.Options{
		DB: a.db, Jobs: a.jobs, Library: a.library, Tools: tools, Model: model, Budget: research.Budget(a.config.Brief),
		Files: a.files, Wall: a.wall, Logger: a.log,
	})
	return err
}
