//! Finds the cycles in a directed graph.

/// The strongly connected components, each after all those that it reaches (Tarjan, without recursion).
pub fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = usize::MAX;
    const DONE: usize = usize::MAX - 1;
    // The lowest place on `open` that each vertex is known to reach.
    let mut lowest = vec![UNSEEN; edges.len()];
    let mut open = Vec::new();
    let mut found = Vec::new();
    for root in 0..edges.len() {
        let mut path = Vec::new();
        let mut entering = (lowest[root] == UNSEEN).then_some(root);
        loop {
            if let Some(vertex) = entering.take() {
                lowest[vertex] = open.len();
                path.push((vertex, open.len(), 0));
                open.push(vertex);
            }
            let Some((vertex, place, next_edge)) = path.last_mut() else {
                break;
            };
            match edges[*vertex].get(*next_edge) {
                Some(&target) if lowest[target] == UNSEEN => entering = Some(target),
                Some(&target) => {
                    lowest[*vertex] = lowest[*vertex].min(lowest[target]);
                    *next_edge += 1;
                }
                None => {
                    if lowest[*vertex] == *place {
                        let component = open.split_off(*place);
                        for &member in component.iter() {
                            lowest[member] = DONE;
                        }
                        found.push(component);
                    }
                    path.pop();
                }
            }
        }
    }
    found
}

pub fn is_cycle(component: &[usize], edges: &[Vec<usize>]) -> bool {
    component.len() > 1
        || component
            .iter()
            .any(|vertex| edges[*vertex].contains(vertex))
}
