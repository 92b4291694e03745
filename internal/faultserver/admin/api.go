package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"stampede/internal/fault"
	"stampede/internal/faultserver"
)

const (
	maxAPIBody = 64 << 10
	// MaxFaults is the most faults that can be in place at once.
	MaxFaults = 64
)

// laneHandler acts on the lanes that a request is for, and returns the body of the response.
type laneHandler func(r *http.Request, lanes []*faultserver.Lane) (any, error)

func (s server) routeAPI(mux *http.ServeMux) {
	mux.HandleFunc("GET /api/account", s.forLanes(getAccount))
	mux.HandleFunc("GET /api/faults", s.forLanes(getFaults))
	mux.HandleFunc("PUT /api/faults", s.forLanes(replaceFaults))
	mux.HandleFunc("POST /api/faults", s.forLanes(addFaults))
	mux.HandleFunc("POST /api/reset", s.forLanes(s.reset))
}

// forLanes gives handle the lane that ?lane= names, or else all of them.
func (s server) forLanes(handle laneHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		lanes, name := s.Lanes(), r.URL.Query().Get("lane")
		needsOne := r.Method == http.MethodGet && len(lanes) > 1
		if lane := s.Lane(name); lane != nil {
			lanes = []*faultserver.Lane{lane}
		} else if name != "" || needsOne {
			writeError(w, http.StatusNotFound, "name a lane with ?lane=; the lanes are ["+namesOf(lanes)+"]")
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxAPIBody)
		body, err := handle(r, lanes)
		if err != nil {
			writeError(w, http.StatusBadRequest, err.Error())
			return
		}
		writeJSON(w, http.StatusOK, body)
	}
}

func namesOf(lanes []*faultserver.Lane) string {
	var names []string
	for _, lane := range lanes {
		names = append(names, lane.Name)
	}
	return strings.Join(names, ", ")
}

func getAccount(_ *http.Request, lanes []*faultserver.Lane) (any, error) {
	return snapshotOf(lanes[0]), nil
}

func getFaults(_ *http.Request, lanes []*faultserver.Lane) (any, error) {
	return faultsOf(lanes[0]), nil
}

func (s server) reset(_ *http.Request, lanes []*faultserver.Lane) (any, error) {
	for _, lane := range lanes {
		s.Reset(lane)
	}
	return faultsOf(lanes[0]), nil
}

func replaceFaults(r *http.Request, lanes []*faultserver.Lane) (any, error) {
	return changeFaults(r, lanes, 0, (*fault.Model).Replace)
}

func addFaults(r *http.Request, lanes []*faultserver.Lane) (any, error) {
	var kept int
	for _, lane := range lanes {
		kept = max(kept, len(faultsOf(lane).Faults))
	}
	return changeFaults(r, lanes, kept, (*fault.Model).Add)
}

// faultChange puts faults in place in a model.
type faultChange func(m *fault.Model, now time.Duration, faults []fault.Spec)

// changeFaults applies the faults in a request's body to each lane, of whose own faults so many stay.
func changeFaults(r *http.Request, lanes []*faultserver.Lane, kept int, apply faultChange) (any, error) {
	var body faultList
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&body)
	if err == nil && body.Faults == nil {
		err = errors.New("the list is missing")
	}
	if err != nil {
		return nil, fmt.Errorf(`send {"faults": ["status:code=500,for=3s"]}, in at most 64 KiB: %w`, err)
	}
	faults, err := fault.ParseAll(body.Faults)
	if err != nil {
		return nil, err
	}
	if kept+len(faults) > MaxFaults {
		return nil, fmt.Errorf("at most %d faults can be in place at once", MaxFaults)
	}
	for _, lane := range lanes {
		lane.With(func(m *fault.Model, now time.Duration) { apply(m, now, faults) })
	}
	return faultsOf(lanes[0]), nil
}

// faultList is both what the API takes and what it gives back.
type faultList struct {
	Faults []string `json:"faults"`
}

func faultsOf(l *faultserver.Lane) faultList {
	list := faultList{Faults: []string{}}
	l.With(func(m *fault.Model, _ time.Duration) {
		for _, status := range m.Faults() {
			list.Faults = append(list.Faults, status.Fault)
		}
	})
	return list
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}
