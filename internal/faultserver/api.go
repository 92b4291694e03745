package faultserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"stampede/internal/analysis"
	"stampede/internal/fault"
	"stampede/internal/hist"
	"stampede/internal/result"
)

const (
	maxAPIBody = 64 << 10
	// MaxFaults is the most faults that can be in place at once.
	MaxFaults = 64
)

func (s *Server) routeAPI(mux *http.ServeMux) {
	mux.HandleFunc("GET /api/account", s.forLanes(func(_ *http.Request, lanes []*lane) (any, error) { return lanes[0].view(), nil }))
	mux.HandleFunc("GET /api/faults", s.forLanes(func(_ *http.Request, lanes []*lane) (any, error) { return faultsOf(lanes[0]), nil }))
	mux.HandleFunc("PUT /api/faults", s.forLanes(changeFaults(true)))
	mux.HandleFunc("POST /api/faults", s.forLanes(changeFaults(false)))
	mux.HandleFunc("POST /api/reset", s.forLanes(func(_ *http.Request, lanes []*lane) (any, error) {
		for _, l := range lanes {
			l.reset(s.newModel())
		}
		return faultsOf(lanes[0]), nil
	}))
}

// forLanes gives handle the lane that ?lane= names, or else all of them.
func (s *Server) forLanes(handle func(*http.Request, []*lane) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		lanes, name := s.lanes, r.URL.Query().Get("lane")
		if l := s.lane(name); l != nil {
			lanes = []*lane{l}
		} else if name != "" || r.Method == http.MethodGet && len(lanes) > 1 {
			writeError(w, http.StatusNotFound, "name a lane with ?lane=; the lanes are ["+strings.Join(s.config.Lanes, ", ")+"]")
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxAPIBody)
		answer, err := handle(r, lanes)
		if err != nil {
			writeError(w, http.StatusBadRequest, err.Error())
			return
		}
		writeJSON(w, http.StatusOK, answer)
	}
}

// faultList is both what the API takes and what it gives back.
type faultList struct {
	Faults []string `json:"faults"`
}

func faultsOf(l *lane) faultList {
	list := faultList{Faults: []string{}}
	l.with(func(m *fault.Model, _ time.Duration) {
		for _, status := range m.Faults() {
			list.Faults = append(list.Faults, status.Fault)
		}
	})
	return list
}

func changeFaults(replace bool) func(*http.Request, []*lane) (any, error) {
	return func(r *http.Request, lanes []*lane) (any, error) {
		var body faultList
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&body); err != nil || body.Faults == nil {
			return nil, fmt.Errorf(`send {"faults": ["status:code=500,for=3s"]}, in at most 64 KiB: %w`, cmp.Or(err, errors.New("the list is missing")))
		}
		faults, err := fault.ParseAll(body.Faults)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(lanes, func(l *lane) bool {
			return len(faults) > MaxFaults || !replace && len(faults)+len(faultsOf(l).Faults) > MaxFaults
		}) {
			return nil, fmt.Errorf("at most %d faults can be in place at once", MaxFaults)
		}
		for _, l := range lanes {
			l.with(func(m *fault.Model, now time.Duration) {
				if replace {
					m.Replace(now, faults)
				} else {
					m.Add(now, faults)
				}
			})
		}
		return faultsOf(lanes[0]), nil
	}
}

// view is a lane at one moment.
type view struct {
	Lane string `json:"lane,omitempty"`
	// Sync and PeakRetries are of the last minute.
	Sync        *float64       `json:"sync"`
	PeakRetries int64          `json:"peak_retries_100ms"`
	Faults      []fault.Status `json:"faults"`
	result.ServerAccount

	recent     []result.ServerStep
	recentFrom time.Duration
}

func (l *lane) view() view {
	v := view{Lane: l.name}
	l.with(func(m *fault.Model, _ time.Duration) {
		v.ServerAccount, v.Faults = m.Account(), m.Faults()
		v.recent, v.recentFrom = m.Recent()
	})
	retries := func(yield func(int, int64) bool) {
		for bin, step := range v.recent {
			if !yield(bin, step.Retries) {
				return
			}
		}
	}
	v.Sync, v.PeakRetries = analysis.Sync(retries), analysis.Peak(retries, int(100*time.Millisecond/hist.BinWidth))
	return v
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header()["Content-Type"] = jsonType
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}
