package template

import (
	"strings"
	"testing"

	"stampede/internal/testkit"
)

// nearMisses maps each suggestion to the texts that should get it.
var nearMisses = map[string][]string{
	"env.TOKEN": {
		"{{evn.TOKEN}}", "{{ENV.TOKEN}}", "{{ Env.TOKEN }}", "{{env TOKEN}}", "{{env:TOKEN}}", "{{env: TOKEN}}", "{{en.TOKEN}}",
		`{{env "TOKEN"}}`, "{{env['TOKEN']}}", "{{.Env.TOKEN}}", "{{$env.TOKEN}}",
		"{{process.env.TOKEN}}", "{{$processEnv TOKEN}}",
		"{{env.TOKEN}", "Bearer {{env.TOKEN", "Bearer {env.TOKEN}}", "Bearer {env.TOKEN}", "{{environment.TOKEN}}",
	},
	"data.user": {
		"{{dat.user}}", "{{Data.user}}", "{{data:user}}", "{{data[user]}}", "{{daat.user}}",
		`"{data.user}}"`, "{{data.user}",
	},
	"random 1 5": {
		"{{randon 1 5}}", "{{Random 1 5}}", "{{random(1, 5)}}", "{{rand 1 5}}", "{{random\t1 5}}",
		"{{random 1 5}", "{random 1 5}",
	},
	"uuid": {
		"{{UUID}}", "{{.uuid}}", "{{$guid}}", "{{$randomUUID}}", "{{uuid()}}", "{{uuid4}}", "{{uuidv4}}", "{{uiud}}",
		"{{uuid}", `{"a": "{{uuid"}`, `{"a": "{uuid}}"}`, "{{seq}}-{{uuid", "{{lbrace}}{{uuid}",
	},
	"seq":              {"{{Seq}}", "{{sqe}}", "{{seq+1}}", `{"n": {{seq}, "m": 1}`},
	"time":             {"{{tmie}}", "{{TIME}}", "{{$isoTimestamp}}"},
	"time.unix":        {"{{$timestamp}}", "{{time unix}}", "{{tme.unix}}"},
	"random -5 -1":     {"{{randon -5 -1}}"},
	"choice red green": {"{{choise secret b}}", "{{choice(secret,b)}}", "{{choose secret b}}"},
	"choice ...":       {"{{choice secret b}"},
	"data.COLUMN":      {"{{$randomEmail}}"},
}

func TestANearMissIsRefusedWithWhatWasMeant(t *testing.T) {
	for meant, texts := range nearMisses {
		for _, text := range texts {
			t.Run(text, func(t *testing.T) {
				_, err := new(Compiler).Compile(text, JSON)
				testkit.ErrorContains(t, err, "did you mean {{"+meant+"}}?", "{{lbrace}}")
				testkit.Equal(t, "the error holds a choice", err != nil && strings.Contains(err.Error(), "secret"), false)
			})
		}
	}
	testkit.ErrorContains(t, Check("/users/{uuid}", Target), "needs two braces")
	testkit.ErrorContains(t, Check("Bearer ${env.TOKEN}", Header), "did you mean {{env.TOKEN}}?")
}

func TestOtherTemplatesGoAsTheyAre(t *testing.T) {
	for _, text := range []string{
		"{{name}} {{title}} {{date}} {{user.name}} {{date.year}} {{data}} {{env}} {{uid}} {{item}} {{timer}} {{choices}}",
		"{{#each items}}{{this}}{{else}}{{/each}} {{{html}}} {{> footer}} {{! note }} {{sec}} {{set}} {{req.id}} {{end.time}}",
		"{{ .Name }} {{range 1 5}} {{end}} {{ $labels.instance }} {{$value}} {{ time | date }} {{ data | json }} {{en.title}}",
		"{{END_DATE}} {{ENV_NAME}} {{env_name}} {{seq_no}} {{time_zone}} {{randomName}} {{timestamp}} ${{ secrets.TOKEN }}",
		`{"a":{"b":{"time":{}}}} {"query": "{user{uuid}} {events {time}}"} {"format": "{time} {seq}"}`,
		"style={{time: 1}} x={{data: rows}} <b>{data.name}</b> ${env.BUILD_ID} {{ {{}} }} {",
	} {
		testkit.Equal(t, "sent", fill(t, text, JSON, nil), text)
	}
}

func TestEscapedBracesAreSentAsBraces(t *testing.T) {
	for _, context := range []Context{Text, Target, Header, JSON, Form, XML} {
		got := fill(t, "{{lbrace}}{uuid}}/{{ lbrace }}{evn.A}}/{{lbrace}}{{seq}}{{rbrace}}", context, withData(""))
		testkit.Equal(t, "sent", got, "{{uuid}}/{{evn.A}}/{0}")
	}
	testkit.Equal(t, "encoded", EscapeAround("{{lbrace}}{seq}} {{seq}}"), "%7B%7Bseq%7D%7D%20{{seq}}")
	testkit.Equal(t, "unfilled", Unfilled("{{lbrace}}{uuid}} {{seq}} {{ a.b }}"), []string{"{{uuid}}", "{{ a.b }}"})
}

func TestALongChoiceIsStillATemplate(t *testing.T) {
	testkit.Equal(t, "sent", fill(t, "{{choice"+strings.Repeat(" a", 5000)+"}}", Text, withData("")), "a")
}

func FuzzAnyTextCanBeSent(f *testing.F) {
	for _, texts := range nearMisses {
		f.Add(strings.Join(texts, " "))
	}
	f.Fuzz(func(t *testing.T, text string) {
		_ = Check(text, Header)
		testkit.Equal(t, "sent", fill(t, strings.ReplaceAll(text, "{", "{{lbrace}}"), JSON, nil), text)
	})
}
