/** The build turns an imported HTML file into its text. */
declare module "*.html" {
  const markup: string;
  export default markup;
}
