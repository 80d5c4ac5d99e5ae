[M2] (rpento)
#R StarWars
#C rpento checkpoint 1
#C checksum: 58d188c8
#C kind: run
#C rule: StarWars (1a0bbc7e)
#C grid: from 0,0
#C input: acfd9eac
#C start: 0
#C end: 40
#C generation: 0
1 0 0 1 1
2 0 0 1 0
3 0 0 2 0
4 0 0 3 0
5 0 0 4 0
1 1 0 0 0
2 6 0 0 0
3 7 0 0 0
4 8 0 0 0
5 9 0 0 0
6 0 5 0 10
