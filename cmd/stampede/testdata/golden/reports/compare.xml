<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="SIMULATED: stampede">
  <testsuite name="stampede.none" tests="2" failures="1" errors="0" skipped="0" time="5.918">
    <testcase name="the load ran to its end" classname="stampede.none" time="5.918"></testcase>
    <testcase name="success&gt;=99%" classname="stampede.none">
      <failure message="success&gt;=99%: measured 83.333%">success&gt;=99%: measured 83.333%&#xA;&#xA;SIMULATED: GET to a modelled server 200µs away; 10 calls a second for 6s; seed 1&#xA;calls: 60 in 6.00s: 50 succeeded, 10 failed&#xA;success: 83.3%&#xA;goodput: 8.33 successful calls a second&#xA;attempts: 60, at most 10 in one second; amplification 1.00×&#xA;outcomes: 200 ×50, 503 ×10&#xA;spend: 0.60, of which 0.10 went on attempts that did not succeed&#xA;server: 60 requests arrived&#xA;verdict: recovered: the service was healthy once the fault had ended</failure>
    </testcase>
    <system-out>SIMULATED: GET to a modelled server 200µs away; 10 calls a second for 6s; seed 1&#xA;calls: 60 in 6.00s: 50 succeeded, 10 failed&#xA;success: 83.3%&#xA;goodput: 8.33 successful calls a second&#xA;attempts: 60, at most 10 in one second; amplification 1.00×&#xA;outcomes: 200 ×50, 503 ×10&#xA;spend: 0.60, of which 0.10 went on attempts that did not succeed&#xA;server: 60 requests arrived&#xA;verdict: recovered: the service was healthy once the fault had ended</system-out>
  </testsuite>
  <testsuite name="stampede.fixed" tests="2" failures="0" errors="0" skipped="0" time="5.925">
    <testcase name="the load ran to its end" classname="stampede.fixed" time="5.925"></testcase>
    <testcase name="success&gt;=99%" classname="stampede.fixed"></testcase>
    <system-out>SIMULATED: GET to a modelled server 200µs away; 10 calls a second for 6s; seed 1&#xA;calls: 60 in 6.00s: 60 succeeded&#xA;success: 100%&#xA;goodput: 10.0 successful calls a second&#xA;attempts: 78, at most 28 in one second; amplification 1.30×&#xA;outcomes: 200 ×60, 503 ×18&#xA;retries: 18, at most 3 in 100ms; calls slept 7.20s in total&#xA;per call: 0 retries (50 calls), 1 retry (4 calls), 2 retries (4 calls), 3 retries (2 calls)&#xA;spend: 0.78, of which 0.18 went on attempts that did not succeed&#xA;server: 78 requests arrived&#xA;verdict: recovered: the service recovered 400ms after the fault</system-out>
  </testsuite>
</testsuites>
