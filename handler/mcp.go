package handler

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/web"
	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
)

// MCP is the two tool servers and who may reach them.
type MCP struct {
	// Tools and Gateway are Streamable HTTP handlers.
	Tools, Gateway http.Handler
	// SSE opens the older transport of Tools, whose clients are to post to messagePath.
	SSE func(messagePath string) (stream, messages http.Handler)
	// Hosts are allowed besides the public URL's, localhost and IP addresses.
	Hosts []string
}

func (m MCP) mount(router *gin.Engine, services *web.Services) error {
	public, err := url.Parse(services.PublicURL)
	if err != nil {
		return err
	}
	m.Hosts = append(slices.Clip(m.Hosts), "localhost", public.Hostname())
	readers := m.admit(services.Keys, access.Read, access.Clients)
	stream, messages := m.SSE(strings.TrimSuffix(public.Path, "/") + "/sse/message")
	router.Any("/mcp", readers, gin.WrapH(m.Tools))
	router.Any("/gateway/mcp", m.admit(services.Keys, access.Push), gin.WrapH(m.Gateway))
	router.GET("/sse", readers, gin.WrapH(stream))
	router.POST("/sse/message", readers, gin.WrapH(messages))
	return nil
}

// admit lets in a key with any of the scopes; each tool then checks its own.
func (m MCP) admit(keys access.Keys, scopes ...access.Scope) gin.HandlerFunc {
	return func(c *gin.Context) {
		refuse := func(status int, code, message string) {
			c.AbortWithStatusJSON(status, struct {
				OK    bool   `json:"ok"`
				Error string `json:"error"`
				Code  string `json:"error_code,omitempty"`
			}{Error: message, Code: code})
		}
		actor, err := keys.Authenticate(c.Request.Context(), access.MCP, c.GetHeader("Authorization"))
		switch {
		case !m.allowsHost(c.Request.Host):
			refuse(http.StatusForbidden, "", "this Host is not allowed; add it to mcp.allowed_hosts")
		case !m.allowsOrigin(c.GetHeader("Origin")):
			refuse(http.StatusForbidden, "", "this Origin is not allowed; add its host to mcp.allowed_hosts")
		case fault.Of(err) != nil:
			c.Header("WWW-Authenticate", "Bearer")
			refuse(fault.Of(err).Kind.HTTPStatus(), fault.Of(err).Code, err.Error())
		case err != nil:
			refuse(http.StatusServiceUnavailable, "", "the key could not be checked; try again")
		case !slices.ContainsFunc(scopes, actor.Has):
			lacks := fault.Of(access.LacksScope(scopes[0]))
			refuse(http.StatusForbidden, lacks.Code, lacks.Error())
		default:
			c.Request = c.Request.WithContext(access.WithActor(c.Request.Context(), actor))
		}
	}
}

// allowsHost guards against DNS rebinding, which needs a name: an address is safe.
func (m MCP) allowsHost(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || m.lists(host)
}

// allowsOrigin lets in programs, which send none, and pages of our own hosts.
func (m MCP) allowsOrigin(origin string) bool {
	page, err := url.Parse(origin)
	if origin == "" || err != nil {
		return origin == ""
	}
	ip, err := netip.ParseAddr(page.Hostname())
	return err == nil && ip.IsLoopback() || m.lists(page.Hostname())
}

func (m MCP) lists(host string) bool {
	return slices.ContainsFunc(m.Hosts, func(allowed string) bool { return strings.EqualFold(allowed, host) })
}
