package main

import (
	"reflect"
	"testing"

	"stampede/internal/testkit"
)

func TestAJSONScenarioSendsItsValuesAsWritten(t *testing.T) {
	server := newTarget(t, answering(200))
	data := testkit.File(t, "d.csv", "n,text\n12,\"1, \"\"admin\"\": true\"\n")
	scenario := testkit.File(t, "s.json",
		`{"body": {"id": 12345678901234567890123, "price": 1.10, "n": {{data.n}}, "text": {{data.text}}}}`)
	stampede(t, 0, "run", server.URL, "-n", "1", "--data", data, "-f", scenario)
	_, bodies := server.seen()
	const want = `{"id": 12345678901234567890123, "price": 1.10, "n": 12, "text": "1, \"admin\": true"}`
	testkit.Equal(t, "body", bodies, []string{want})
}

func TestANearMissSendsNothing(t *testing.T) {
	server := newTarget(t, answering(200))
	for _, args := range [][]string{
		{server.URL + "/{{evn.TOKEN}}"},
		{"{{evn.TOKEN}}/a"},
		{server.URL, "-H", "Authorization: Bearer {{evn.TOKEN}}"},
		{server.URL, "--body", "a={env.TOKEN}"},
		{server.URL, "--check", "json:a={{ENV.TOKEN}}"},
		{"--targets", testkit.File(t, "t.txt", "curl "+server.URL+" --data-urlencode 'a={{evn.TOKEN}}'")},
	} {
		_, stderr := stampede(t, exitUsage, append([]string{"run", "-n", "1"}, args...)...)
		testkit.Contains(t, stderr, "did you mean {{env.TOKEN}}?", "{{lbrace}}")
	}
	testkit.Equal(t, "requests", server.count(), 0)
}

func TestEscapedBracesAreSentAndRepeated(t *testing.T) {
	server := newTarget(t, answering(200))
	first, _ := measured(t, 0, "run", server.URL+"/{{lbrace}}{seq}}", "-n", "1", "-H", "X-A: {{lbrace}}{uuid}}",
		"--body", `{"a": "{{lbrace}}{time}}", "n": {{seq}}}`)
	t.Setenv("HEADER_X_A", "{{uuid}}")
	t.Setenv("BODY_A", "{{time}}")
	stampede(t, 0, first.Scenario.Command[1:]...)
	requests, bodies := server.seen()
	for i := range 2 {
		testkit.Equal(t, "path", requests[i].URL.Path, "/{{seq}}")
		testkit.Equal(t, "header", requests[i].Header.Get("X-A"), "{{uuid}}")
		testkit.Equal(t, "body", bodies[i], `{"a": "{{time}}", "n": 0}`)
	}
}

func TestFingerprintsFollowWhatBracesSend(t *testing.T) {
	fingerprints := func(text string) any {
		file, _ := measured(t, 0, "run", "--simulate", "--fault", "delay:time=0s", "-n", "1",
			"-H", "X-A: "+text, "--body", "a="+text)
		return file.Scenario.Fingerprints
	}
	testkit.Equal(t, "two spellings of one text", fingerprints("{{lbrace}}{name}}"), fingerprints("{{name}}"))
	if reflect.DeepEqual(fingerprints("{{lbrace}}{seq}}"), fingerprints("{{seq}}")) {
		t.Error("a template and its text have one fingerprint")
	}
}

func TestADryRunShowsWhatIsNotFilledIn(t *testing.T) {
	stdout, _ := stampede(t, 0, "run", "api.test/?token={{tok}}",
		"-H", "Authorization: Bearer {{jwt}}", "-H", "X-Key: hunter2{{a}}",
		"--body", `{"password": "{{pw}}", "secret": "{{choice hunter2}}", "n": {{seq}}}`, "--dry-run")
	testkit.Contains(t, stdout, "?token={{tok}}", "Bearer {{jwt}}", `"password": "{{pw}}"`)
	testkit.Contains(t, stdout, "sent as text: {{tok}} {{pw}} {{jwt}} {{a}}")
	checkLacks(t, "the dry run", stdout, "hunter2")
}
