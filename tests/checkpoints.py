"""Tiny checkpoints with random weights, built and saved by transformers."""

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 48,
    "image_size": 32,
    "patch_size": 8,
}


def saved(kind, folder, spread=0.1, **settings):
    """The model, of which no weight is zero, as some are at first."""
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        model = kind(kind.config_class(**settings)).eval()
        for weight in model.parameters():
            weight += spread * torch.randn_like(weight)
    model.save_pretrained(folder)
    return model


def write_gpt2(folder):
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        ["Where is the surgical instrument hook clipper tip located in the image?"],
        min_frequency=1,
        show_progress=False,
    )
    sizes = {"n_embd": 32, "n_layer": 2, "n_head": 2, "n_positions": 64, "bos_token_id": 0, "eos_token_id": 0}
    model = saved(transformers.GPT2LMHeadModel, folder, 0.02, vocab_size=tokenizer.get_vocab_size(), **sizes)
    tokenizer.save(str(folder / "tokenizer.json"))
    return model
