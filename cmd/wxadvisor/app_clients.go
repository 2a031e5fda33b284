package main

import (
	"context"

	"wxadvisor/internal/client"
	"wxadvisor/internal/record"
)

func (a *app) wireClients(context.Context) error {
	a.clients = &client.Service{DB: a.db, WeChat: a.wechat, Wall: a.wall}
	a.records = &record.Service{DB: a.db, Wall: a.wall, Firm: a.config.Firm.Name}
	return nil
}
