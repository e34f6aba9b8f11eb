SELECT id, generation, name, words, weights, threshold FROM topics FINAL ORDER BY id
