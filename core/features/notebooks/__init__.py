"""A mission as a Jupyter notebook, or as a Streamlit, Dash or Gradio app."""
