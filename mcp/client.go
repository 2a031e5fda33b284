package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/client"
	mcpgo "github.com/mark3labs/mcp-go/mcp"
)

// Client calls tools. It is safe for concurrent use.
type Client struct {
	conn *client.Client
}

// ToolError is a tool's own answer of ok: false.
type ToolError struct {
	Tool    string
	Message string
}

func (e *ToolError) Error() string { return e.Tool + ": " + e.Message }

// NewInProcessClient connects to a server in this process.
func NewInProcessClient(ctx context.Context, server *Server) (*Client, error) {
	conn, err := client.NewInProcessClient(server.core)
	if err != nil {
		return nil, fmt.Errorf("creating the MCP client: %w", err)
	}
	if err := conn.Start(ctx); err != nil {
		return nil, fmt.Errorf("starting the MCP client: %w", err)
	}
	var hello mcpgo.InitializeRequest
	hello.Params.ProtocolVersion = mcpgo.LATEST_PROTOCOL_VERSION
	hello.Params.ClientInfo = mcpgo.Implementation{Name: implementationName, Version: "1"}
	if _, err := conn.Initialize(ctx, hello); err != nil {
		return nil, errors.Join(fmt.Errorf("initializing the MCP client: %w", err), conn.Close())
	}
	return &Client{conn: conn}, nil
}

// Call sends args to a tool as JSON and decodes its answer into result. An
// answer of ok: false is a *ToolError.
func (c *Client) Call(ctx context.Context, tool string, args, result any) error {
	var request mcpgo.CallToolRequest
	request.Params.Name, request.Params.Arguments = tool, args
	reply, err := c.conn.CallTool(ctx, request)
	if ctx.Err() != nil {
		err = ctx.Err() // rather than the tool's account of being cut short
	}
	if err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	var outcome status
	if err := json.Unmarshal(reply.RawStructuredContent, &outcome); err != nil {
		return fmt.Errorf("%s: reading the result: %w", tool, err)
	}
	if !outcome.OK {
		return &ToolError{Tool: tool, Message: outcome.Error}
	}
	if err := json.Unmarshal(reply.RawStructuredContent, result); err != nil {
		return fmt.Errorf("%s: reading the result: %w", tool, err)
	}
	return nil
}

// Close ends the connection.
func (c *Client) Close() error { return c.conn.Close() }
