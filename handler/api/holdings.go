package api

func (s *server) addHoldings() {}
