<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="SIMULATED: stampede">
  <testsuite name="stampede.none" tests="2" failures="1" errors="0" skipped="0" time="5.918">
    <testcase name="the load ran to its end" classname="stampede.none" time="5.918"></testcase>
    <testcase name="success&gt;=99%" classname="stampede.none">
      <failure message="success&gt;=99%: measured 83.333%">success&gt;=99%: measured 83.333%&#xA;&#xA;SIMULATED: GET to a modelled server 200µs away; 10 calls a second for 6s; seed 1&#xA;calls 60 in 6.00s: 50 succeeded, 10 failed&#xA;success 83.3%&#xA;goodput 8.33 calls a second&#xA;attempts 60, amplification 1.00×, at most 10 in one second&#xA;outcomes 200 ×50, 503 ×10&#xA;spend 0.600, of which 0.100 on attempts that did not succeed&#xA;server 60 arrived&#xA;verdict recovered: the service was healthy once the fault had ended</failure>
    </testcase>
    <system-out>SIMULATED: GET to a modelled server 200µs away; 10 calls a second for 6s; seed 1&#xA;calls 60 in 6.00s: 50 succeeded, 10 failed&#xA;success 83.3%&#xA;goodput 8.33 calls a second&#xA;attempts 60, amplification 1.00×, at most 10 in one second&#xA;outcomes 200 ×50, 503 ×10&#xA;spend 0.600, of which 0.100 on attempts that did not succeed&#xA;server 60 arrived&#xA;verdict recovered: the service was healthy once the fault had ended</system-out>
  </testsuite>
  <testsuite name="stampede.fixed" tests="2" failures="0" errors="0" skipped="0" time="5.925">
    <testcase name="the load ran to its end" classname="stampede.fixed" time="5.925"></testcase>
    <testcase name="success&gt;=99%" classname="stampede.fixed"></testcase>
    <system-out>SIMULATED: GET to a modelled server 200µs away; 10 calls a second for 6s; seed 1&#xA;calls 60 in 6.00s: 60 succeeded&#xA;success 100%&#xA;goodput 10.0 calls a second&#xA;attempts 78, amplification 1.30×, at most 28 in one second&#xA;outcomes 200 ×60, 503 ×18&#xA;retries 18, at most 3 in 100 ms, sync -, 7.20s slept in all&#xA;per call 0 retries ×50, 1 retry ×4, 2 retries ×4, 3 retries ×2&#xA;spend 0.780, of which 0.180 on attempts that did not succeed&#xA;server 78 arrived&#xA;verdict recovered: the service recovered 400ms after the fault</system-out>
  </testsuite>
</testsuites>
