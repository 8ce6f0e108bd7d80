"""The built-in memories that are trained with a reader. Each is written as a user's would be."""

BUILT_IN = {
    "curator": "robomem.models.memories.curator:Curator",
    "gru": "robomem.models.memories.gru:GruMemory",
    "fast-weights": "robomem.models.memories.fast_weights:FastWeightMemory",
    "sums": "robomem.models.memories.sums:SumMemory",
    "compressed": "robomem.models.memories.compressed:CompressedMemory",
    "retrieval": "robomem.models.memories.retrieval:RetrievalMemory",
    "map": "robomem.models.memories.place_map:MapMemory",
    "subtasks": "robomem.models.memories.subtasks:SubtaskMemory",
}
