/** Makes many triggers like the named one, since a `vp … add` for each would take minutes. */
export function copyTrigger(store, name, count) {
  const sql = `INSERT INTO triggers (id, kind, name, board, project, repository, definition, nextAt, plannedAt, createdAt)
    SELECT lower(hex(randomblob(8))), kind, name || ?2, board, project, repository, definition, nextAt, plannedAt, createdAt
    FROM triggers WHERE name = ?1`;
  store.transaction(() => {
    for (let number = 0; number < count; number++) store.run(sql, name, `-${number}`);
  });
}
