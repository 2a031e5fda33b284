package llm_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/llm"
	"wxadvisor/internal/llm/llmtest"
)

func TestChatSendsReasoningBackUnderItsOwnName(t *testing.T) {
	for _, name := range []string{"reasoning_content", "reasoning"} {
		server := llmtest.New(t)
		server.Queue(llmtest.Reply{Status: http.StatusOK, Body: `{"usage":{"total_tokens":42},"choices":[{"message":
			{"content":null,"` + name + `":"look it up","tool_calls":[{"function":{"name":"search"}}]}}]}`})
		client, err := llm.New(llm.Options{BaseURL: server.URL, Model: "scripted"})
		require.NoError(t, err)
		tools := []llm.Tool{{Name: "search", Parameters: json.RawMessage(`{"type":"object"}`)}}

		turn, err := client.Chat(t.Context(), []llm.Message{llm.User("revenue?")}, tools)
		require.NoError(t, err)
		require.Len(t, turn.Calls, 1)
		assert.Equal(t, 42, turn.Tokens)
		assert.Equal(t, "{}", turn.Calls[0].Arguments)

		_, err = client.Chat(t.Context(), []llm.Message{llm.User("revenue?"), turn.Message, llm.ToolResult(turn.Calls[0], "12")}, tools)
		require.NoError(t, err)
		sent := server.Calls()[1]
		assert.Equal(t, []string{"search"}, sent.Tools)
		assert.Contains(t, string(sent.Body), `"`+name+`":"look it up"`)
		assert.Contains(t, string(sent.Body), `"tool_call_id":"call_`)
		assert.NotContains(t, string(sent.Body), "tool_choice")
		assert.NotContains(t, string(sent.Body), "response_format")
	}
}
