"""The online and block ensemble. Deshpande and Rao, IJECE 8(1), 2018."""
