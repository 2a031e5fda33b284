package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"wxadvisor/configs"
)

//go:embed init_config.tmpl
var initTemplate string

func (p *Process) initCommand() *cobra.Command {
	config, printOnly := configs.Default(), false
	command := newCommand("init", "Write a new configuration with fresh secrets",
		func(context.Context, []string) error {
			return p.runInit(cmp.Or(p.namedConfig(), defaultConfigFile), config, printOnly)
		})
	command.Long = "Writes the file named by --config or WXADVISOR_CONFIG, or else config.yaml, for its owner alone.\n" +
		"It never replaces a file."
	command.PersistentPreRun = func(*cobra.Command, []string) {} // the configuration is written, not loaded
	flags := command.Flags()
	flags.StringVar(&config.WeChat.AppID, "app-id", "", "the account's AppID, as in `wx0123456789abcdef`")
	flags.StringVar(&config.PublicURL, "public-url", "", "the `URL` at which WeChat and followers reach this service")
	flags.StringVar(&config.WeChat.Templates.Strategy.ID, "template-id", "", "the `ID` of the message template for strategies")
	flags.StringVar(&config.Firm.Name, "firm", "", "the firm's `NAME`, shown to followers")
	flags.StringVar(&config.Listen, "listen", config.Listen, "the `ADDRESS` to listen on")
	flags.StringVar(&config.DataDir, "data-dir", "", "keep the data in `DIR` (default: data, beside the file)")
	flags.BoolVar(&printOnly, "print", false, "write to standard output instead of a file")
	return command
}

func (p *Process) runInit(path string, config configs.Config, printOnly bool) (err error) {
	// With a relative path, a command run from elsewhere would start a second database.
	dataDir := cmp.Or(config.DataDir, filepath.Join(filepath.Dir(path), "data"))
	if config.DataDir, err = filepath.Abs(dataDir); err != nil {
		return err
	}
	config.PublicURL = strings.TrimRight(config.PublicURL, "/")
	write, err := newConfigWriter(config)
	if err != nil {
		return err
	}
	if printOnly {
		return write(p.Stdout)
	}
	if err := writeWhole(path, write, renameIfFree); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists and is left as it is; name another file with --config", path)
	} else if err != nil {
		return err
	}
	p.printNextSteps(path, config)
	return nil
}

// newConfigWriter adds fresh secrets to what the flags have set, checks it all and returns its writer as YAML.
func newConfigWriter(config configs.Config) (func(io.Writer) error, error) {
	config.WeChat.Token, config.WeChat.AESKey = rand.Text(), newAESKey()
	config.APIKeys = []configs.APIKey{
		{Name: "workflow", Key: rand.Text(), Scopes: []string{"read", "push", "clients"}},
		{Name: "control", Key: rand.Text(), Scopes: []string{"control"}},
	}
	if strategy := &config.WeChat.Templates.Strategy; strategy.ID != "" {
		strategy.Fields = usualTemplateFields()
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	// Every string that Go quotes is also a YAML string.
	funcs := template.FuncMap{"quote": strconv.Quote, "join": strings.Join}
	layout, err := template.New("config").Funcs(funcs).Parse(initTemplate)
	return func(w io.Writer) error { return layout.Execute(w, config) }, err
}

func usualTemplateFields() map[string]string {
	return map[string]string{"thing1": "{{.Title}}", "thing2": "{{.Summary}}", "time3": "{{.Time}}"}
}

// newAESKey returns 32 random bytes as an EncodingAESKey, in which WeChat allows only letters and digits.
func newAESKey() string {
	for {
		var raw [32]byte
		_, _ = rand.Read(raw[:]) // it never fails
		if key := base64.RawStdEncoding.EncodeToString(raw[:]); !strings.ContainsAny(key, "+/") {
			return key
		}
	}
}

func (p *Process) printNextSteps(path string, config configs.Config) {
	var missing []string
	for _, key := range []struct{ name, value string }{
		{"public_url", config.PublicURL}, {"firm", config.Firm.Name}, {"wechat.app_id", config.WeChat.AppID},
		{"wechat.app_secret", config.WeChat.AppSecret}, {"wechat.templates", config.WeChat.Templates.Strategy.ID},
	} {
		if key.value == "" {
			missing = append(missing, key.name)
		}
	}
	var flag string
	if path != cmp.Or(p.getenv("WXADVISOR_CONFIG"), defaultConfigFile) {
		flag = " --config " + path
	}
	p.printf(`Wrote %[1]s. It holds secrets: keep it out of version control. Next:

1. Fill in %[2]s.
2. In WeChat's console, add this server's outgoing address to the IP allow-list (IP白名单).
3. Check everything, and mend every fail:
     wxadvisor doctor%[4]s
4. Start the service, which prints a link for creating the console's admin:
     wxadvisor serve%[4]s
5. Keep the account's menu and automatic replies, which the next step would stop:
     wxadvisor account import%[4]s
6. Run doctor until callback is ok. Only then, in WeChat's server settings (服务器配置), choose
   safe mode (安全模式) and enable %[3]s/wechat with the file's
   wechat.token and wechat.aes_key. From that moment followers' messages come here.
   The account then has no menu, so publish one straight away:
     wxadvisor menu push%[4]s
7. Have a colleague follow the account, and send them a rehearsal:
     wxadvisor followers sync%[4]s
     wxadvisor rehearse --user OPENID%[4]s
8. Set up backups and monitoring.

From step 5 on, the console's checklist does the same without a terminal.
docs/going-live.md has the details.`,
		path, strings.Join(missing, ", "), cmp.Or(config.PublicURL, "PUBLIC_URL"), flag)
}
