package api

func (s *server) addBackcheck() {}
