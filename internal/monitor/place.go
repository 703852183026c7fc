package monitor

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/rooms"
)

// Place says which conversation a request is about.
type Place struct {
	Directory string `json:"directory,omitempty" doc:"The repository. Default: the one in which the server was started."`
	ProjectID string `json:"project_id,omitempty" doc:"In place of directory: the repository's id, as /pages gives it."`
	Room      string `json:"room,omitempty"`
	PageID    string `json:"page_id,omitempty" doc:"In place of the others: an id that /pages gives."`
}

// resolve turns a page's id into its project and room or, if it has no room and needs none, its address.
func (s *Server) resolve(ctx context.Context, place Place, needsRoom bool) (Place, error) {
	if place.PageID == "" {
		return place, nil
	}
	page, err := s.page(ctx, place.PageID)
	if err == nil && needsRoom && page.Room == "" {
		err = fault.New("session.alias_required", "this needs a room, and no room has that page",
			"give it one: chatgpt-pro rooms rebind --alias NAME --conversation-url "+page.URL)
	}
	return Place{ProjectID: page.ProjectID, Room: cmp.Or(page.Room, page.URL)}, err
}

// open returns the service of a place's repository, and what resolve gives as its room.
func (s *Server) open(ctx context.Context, place Place, needsRoom bool) (service *consult.Service, alias string, err error) {
	if place, err = s.resolve(ctx, place, needsRoom); err != nil {
		return nil, "", err
	}
	directory := cmp.Or(place.Directory, s.own.Root)
	if place.ProjectID != "" {
		if directory, err = s.folderOf(place.ProjectID); err != nil {
			return nil, "", err
		}
	}
	if !filepath.IsAbs(directory) {
		return nil, "", fault.New("repo.unknown", "the directory is not an absolute path", "give the repository's whole path")
	}
	if service, err = consult.Open(directory); err == nil {
		service.Settings.CDPURL = s.own.Settings.CDPURL
	}
	return service, place.Room, err
}

// folderOf finds a folder that still is the project. The last one used may be a removed worktree, or hold a new clone.
func (s *Server) folderOf(projectID string) (string, error) {
	home := s.own.Settings.Home
	projects, err := rooms.Known(home)
	index := slices.IndexFunc(projects, func(project rooms.Project) bool { return project.ID == projectID })
	if index < 0 {
		return "", cmp.Or[error](err, fault.New("repo.unknown", fmt.Sprintf("no repository has the id %.80q", projectID), "/pages lists them"))
	}
	project := projects[index]
	for _, folder := range []string{project.Root, filepath.Dir(project.GitCommonDir)} {
		if !filepath.IsAbs(folder) {
			continue
		}
		if found, err := rooms.Peek(home, folder); err == nil && found.Project().ID == projectID {
			return folder, nil
		}
	}
	return "", fault.New("repo.dir_missing", project.Root+" is gone, or now holds another repository",
		"if the repository has moved, run chatgpt-pro init in its new folder")
}

func (s *Server) projectAt(ctx context.Context, place Place) (string, error) {
	service, _, err := s.open(ctx, place, true)
	if err != nil {
		return "", err
	}
	store, err := service.PeekRooms()
	if err != nil {
		return "", err
	}
	return store.Project().ID, nil
}
